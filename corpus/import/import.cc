#include "corpus/import/import.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/json_tokens.h"
#include "corpus/import/lowering.h"
#include "generators/edits/case_checks.h"
#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"
#include "properties/check.h"

namespace tilefuzz {
namespace {

using importing::Draft;
using importing::LeaveOut;
using importing::RecordedCall;

struct Recording {
  std::vector<RecordedCall> calls;
  bool has_repeats = false;  // A capture lists a call each time that it is made.
};

// Python's json module writes these words, which are not JSON.
std::string WithNonFiniteQuoted(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kWords = {
      {{"-Infinity", R"("-inf")"}, {"Infinity", R"("inf")"}, {"NaN", R"("nan")"}}};
  std::string json;
  while (!text.empty()) {
    const auto* const word = std::ranges::find_if(
        kWords, [&](const auto& entry) { return text.starts_with(entry.first); });
    const size_t length = word == kWords.end() ? JsonTokenLength(text) : word->first.size();
    json += word == kWords.end() ? text.substr(0, length) : word->second;
    text.remove_prefix(length);
  }
  return json;
}

absl::StatusOr<Recording> ReadRecording(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const std::string_view start = importing::Trimmed(text);
  const bool is_json =
      start.starts_with('{') || start.starts_with('/') ||
      (start.starts_with('[') && importing::Trimmed(start.substr(1)).starts_with('{'));
  std::optional<Recording> recording;
  if (is_json) {
    RETURN_IF_ERROR(VisitJson(WithNonFiniteQuoted(text), [&](const Field& root) {
      if (auto calls = importing::ReadModelTracer(root)) recording = {*std::move(calls)};
      if (auto call = importing::ReadTracedCall(root)) recording = {{*std::move(call)}};
      if (auto calls = importing::ReadGraphCapture(root)) recording = {*std::move(calls), true};
    }));
  } else {
    ASSIGN_OR_RETURN(std::vector<RecordedCall> calls, importing::ReadAtenTables(text));
    // A model that torch could not trace has a title, and no table.
    if (!calls.empty() || start.starts_with("# High Level Operations Status"))
      recording = {std::move(calls)};
  }
  if (recording) return *std::move(recording);
  return Invalid(
      "is of no known format: it holds no ATen input variations in Markdown tables, no model "
      "tracer's JSON, no call of --trace-params and no TTNN graph capture, in UTF-8");
}

// Drafts the call's steps. Its lowering is found by the bare name: "softmax" for
// "aten._softmax.default", and "add" for "ttnn.add_" or "ttnn::add".
void Lower(const RecordedCall& call, Draft& draft) {
  if (!call.defect.empty()) LeaveOut(call.defect);
  std::string_view name = call.op;
  const auto strip = [&](std::string_view prefix) {
    const bool has_it = name.starts_with(prefix);
    if (has_it) name.remove_prefix(prefix.size());
    return has_it;
  };
  const bool is_aten = strip("aten.");
  if (is_aten) name = name.substr(0, name.find('.'));
  const bool is_known = is_aten || strip("ttnn.") || strip("ttnn::") || strip("Tensor::");
  strip("_");
  if (name.ends_with('_')) name.remove_suffix(1);
  static const importing::Lowerings aten = importing::AtenLowerings();
  static const importing::Lowerings ttnn = importing::TtnnLowerings();
  const importing::Lowerings& lowerings = is_aten ? aten : ttnn;
  const auto lowering = lowerings.find(name);
  if (!is_known || lowering == lowerings.end()) LeaveOut("tilefuzz has no such op");
  lowering->second(draft);
  if (draft.built().steps.empty()) LeaveOut("it computes nothing");
  if (!is_aten) importing::RequestOutput(draft);
  draft.NoteUnreadArguments();
}

// A round trip through the case reader validates the case and gives each input default data.
Case Reparsed(const Case& built) {
  Json json = ToJson(built);
  for (const Input& tensor : built.tensors) {
    if (tensor.data.kind != DataKind::kConstant) json["tensors"][tensor.name].erase("data");
  }
  absl::StatusOr<Case> c = ParseCase(ToJsonLine(json));
  if (!c.ok()) LeaveOut("no case can hold it: ", MessageOf(c.status()));
  return *std::move(c);
}

// A trace from a larger machine may name cores that only a larger chip has, or that a p150 had
// before its firmware disabled two columns.
absl::Status PutOnChip(Case& c, Draft& draft) {
  absl::Status status = Validity(c, *LoadChip(c.chip));
  for (const char* larger : {"blackhole_p150", "blackhole_p150_13x10"}) {
    if (status.ok() || !Validity(c, *LoadChip(larger)).ok()) continue;
    c.chip = larger;
    draft.NoteDifference(Cat("on ", larger, ", which has its cores"));
    return absl::OkStatus();
  }
  return status;
}

Case Finish(const RecordedCall& call, Draft& draft) {
  if (call.on_blackhole) draft.built().chip = "blackhole_p150";
  Case c = Reparsed(draft.built());
  absl::Status status = PutOnChip(c, draft);
  // Many of TTNN's ops take only the strategy from a sharded memory config, and cut their own
  // shards.
  if (Step& last = c.steps.back(); !status.ok() && last.memory && !FindOp(last.op)->needs_memory) {
    last.memory.reset();
    status = PutOnChip(c, draft);
    draft.NoteDifference("without its memory_config, whose shards do not fit the output");
  }
  if (!status.ok()) LeaveOut("it is no valid case: ", MessageOf(status));
  c.shapes_only = !CheckLimits(c, false).ok();
  if (c.shapes_only) draft.NoteDifference("shapes only, since it is past the limits for values");
  std::vector<std::string> ops;
  for (const Step& step : c.steps) {
    if (std::ranges::count(ops, step.op) == 0) ops.push_back(step.op);
  }
  if (c.steps.size() > 1) draft.NoteDifference(Cat("as steps of ", Join(ops, " and ")));
  return c;
}

}  // namespace

absl::StatusOr<std::vector<ImportedCall>> ImportTrace(std::string_view text,
                                                      std::string_view origin) {
  ASSIGN_OR_RETURN(const Recording recording, ReadRecording(text));
  std::vector<ImportedCall> imported;
  std::map<std::string, int64_t> calls_of_op;
  std::set<std::string> seen;
  for (const RecordedCall& call : recording.calls) {
    ImportedCall& result = imported.emplace_back();
    result.op = call.op;
    result.number = calls_of_op[call.op]++;
    try {
      Draft draft(call);
      Lower(call, draft);
      Case c = Finish(call, draft);
      if (recording.has_repeats && !seen.insert(call.op + ToJsonLine(ToJson(c))).second) {
        LeaveOut("it repeats an earlier call");
      }
      result.differences = draft.differences();
      c.name = Cat(call.op, "-", result.number);
      c.source = Cat(origin, ": ", call.op, " #", result.number);
      for (const std::string& departure : result.differences) c.source += Cat(", ", departure);
      result.c = std::move(c);
    } catch (const importing::LeftOut& reason) {
      result.c = Invalid(reason.what());
    }
  }
  return imported;
}

}  // namespace tilefuzz
