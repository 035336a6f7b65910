#include "corpus/import/call_stream.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "core/case/spec_json.h"
#include "core/file.h"
#include "ops/spec/call_note.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

using importing::Value;

// A chain reaches no further back.
constexpr size_t kCallsRemembered = 256;

Value ReadRecordedTensor(const Field& field) {
  TensorSpec spec = {ReadShape(field["shape"])};
  if (field.Has("dtype")) spec.dtype = field["dtype"].Enum<DType>();
  if (field.Has("layout")) spec.layout = field["layout"].Enum<Layout>();
  if (field.Has("memory")) spec.memory = ReadMemoryConfig(field["memory"]);
  auto origin = std::make_shared<importing::TensorOrigin>();
  if (field.Has("call")) {
    origin->call = field["call"].Count();
    origin->output = field["output"].Count();
  }
  if (field.Has("data")) origin->data = ReadData(field["data"], "");
  if (field.Has("padding")) origin->padding = field["padding"].Number();
  return {spec, std::move(origin)};
}

Value ReadRecordedValue(const Field& field, bool is_ttnn) {
  if (!field.present()) return {};
  if (field.is_bool()) return {field.Bool() ? 1.0 : 0.0};
  if (field.is_string() && is_ttnn) return importing::ReadTtnnValue(field.String());
  if (field.is_string())
    return importing::ReadLiteral(field.String(),
                                  [](std::string_view text) { return Value{std::string(text)}; });
  if (field.is_list()) {
    std::vector<Value> items;
    for (const Field& item : field.Items()) items.push_back(ReadRecordedValue(item, is_ttnn));
    return {std::move(items)};
  }
  if (!field.is_object()) return {field.Number()};
  if (field.Has("missing")) return {importing::MissingValue{field["missing"].String()}};
  return field.Has("shape") ? ReadRecordedTensor(field) : Value{ReadRequestedMemory(field)};
}

importing::RecordedCall ReadRecordedCall(const Field& message) {
  importing::RecordedCall call = {.op = message["op"].String(),
                                  .chip = message["chip"].StringOr("")};
  call.is_exact = !call.op.starts_with("aten.");
  if (HasExtension(call.chip, ".json")) message["chip"].Fail("must be a chip's name, not a file");
  if (!call.chip.empty()) message["chip"].Checked(LoadChip(call.chip));
  for (const Field& value : message["args"].Items())
    call.arguments.push_back({"", ReadRecordedValue(value, call.is_exact)});
  for (const auto& [name, value] : message["kwargs"].Members())
    call.arguments.push_back({name, ReadRecordedValue(value, call.is_exact)});
  return call;
}

void GiveRecordedData(importing::LoweredCall& lowered) {
  for (const auto& [name, origin] : lowered.origins) {
    Input& tensor = *lowered.c.FindTensor(name);
    tensor.padding = origin.padding;
    // A lowering may have changed the shape.
    if (origin.data && (origin.data->kind != DataKind::kValues ||
                        std::ssize(origin.data->values) == tensor.spec.shape.elements()))
      tensor.data = *origin.data;
  }
}

}  // namespace

std::string CallStream::Convert(std::string_view line) {
  try {
    const absl::StatusOr<Json> reply =
        ReadJson(line, [&](const Field& message) { return Convert(message); });
    if (!reply.ok()) importing::LeaveOut("no case can hold it: ", MessageOf(reply.status()));
    return ToJsonLine(*reply);
  } catch (const importing::LeftOut& reason) {
    return ToJsonLine(Json{{"left_out", reason.what()}});
  }
}

Json CallStream::Convert(const Field& message) {
  const importing::RecordedCall call = ReadRecordedCall(message);
  importing::LoweredCall lowered = LowerCall(call);
  GiveRecordedData(lowered);
  Case c = lowered.c;
  CallNote note = {.function = call.op};
  if (call.is_exact) {
    const int64_t number = message["number"].Count();
    recent_[number] = lowered;
    if (std::optional<Case> chain = ChainTo(number, recent_))
      note.alone = std::exchange(c, *std::move(chain));
    if (recent_.size() > kCallsRemembered) recent_.erase(recent_.begin());
  }
  SetCallNote(c, note);
  c.name = message["name"].String();
  c.source = message["source"].String();
  for (const std::string& difference : lowered.differences) c.source += Cat(", ", difference);
  return {{"case", ToJson(c)}, {"changed", lowered.differences}};
}

}  // namespace tilefuzz
