#include "targets/worker/messages.h"

#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/case/spec_json.h"
#include "core/tensor/precision_json.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {
namespace {

using Kind = Problem::Kind;

constexpr std::array<std::string_view, 8> kProblemNames = {
    "refused",      "internal_error", "out_of_l1",   "out_of_dram",
    "not_a_tensor", "unsupported",    "unavailable", "hang"};
constexpr std::array kProblemKinds = {Kind::kRefused,    Kind::kInternalError, Kind::kOutOfL1,
                                      Kind::kOutOfDram,  Kind::kNotATensor,    Kind::kUnsupported,
                                      Kind::kTargetLost, Kind::kHang};
static_assert(kProblemNames.size() == kProblemKinds.size());

template <typename Element>
std::string Pack(const PackedTensor& tensor) {
  std::string bytes(tensor.size() * sizeof(Element), 0);
  std::array<double, 1024> run;
  for (int64_t first = 0; first < tensor.size(); first += std::ssize(run)) {
    const int64_t count = std::min(std::ssize(run), tensor.size() - first);
    tensor.Read(first, std::span(run).first(count));
    for (int64_t i = 0; i < count; ++i) {
      const auto element = static_cast<Element>(run[i]);
      std::memcpy(&bytes[(first + i) * sizeof element], &element, sizeof element);
    }
  }
  return bytes;
}

// Reads a reply that carries no value.
template <typename Check>
std::optional<Problem> ProblemOf(const Message& message, Check check) {
  const Answer<bool> answer = ReadReply<bool>(message, "the reply", [&](const Field& root) {
    check(root);
    return true;
  });
  return answer.ok() ? std::nullopt : std::optional(answer.problem());
}

std::vector<std::string> ReadStrings(const Field& field) {
  std::vector<std::string> strings;
  for (const Field& item : field.Items()) strings.push_back(item.String());
  return strings;
}

std::string ReadChipOfDevice(const Field& device) {
  constexpr int kLargestCount = 64;
  if (!device.present()) return "";
  const std::vector<Field> grid = device["grid"].Items(2, 2);
  return ChipNameOf({device["architecture"].String(),
                     static_cast<int>(grid[0].Integer(1, kLargestCount)),
                     static_cast<int>(grid[1].Integer(1, kLargestCount)),
                     static_cast<int>(device["dram_banks"].Integer(1, kLargestCount))});
}

TargetInfo ReadInfo(const Field& field) {
  constexpr int kMostWorkers = 1 << 16;
  const auto claims = [&](const char* flag) { return field.Has(flag) && field[flag].Bool(); };
  TargetInfo info = {.version = field["version"].String(),
                     .ops = ReadStrings(field["ops"]),
                     .has_all_ops = claims("has_all_ops"),
                     .calls_ttnn = claims("calls_ttnn"),
                     .precision = ReadPrecision(field["precision"]),
                     .chip = ReadChipOfDevice(field["device"]),
                     .computes_values = field["computes_values"].Bool(),
                     .validates_placement = field["validates_placement"].Bool(),
                     .fills_padding = field["fills_padding"].Bool(),
                     .has_program_cache = field["has_program_cache"].Bool(),
                     .fills_free_memory = claims("fills_free_memory"),
                     .takes_configs = true,
                     .takes_preallocated_outputs = claims("takes_preallocated_outputs"),
                     .chooses_shards = claims("chooses_shards"),
                     .takes_large_shapes = claims("takes_large_shapes"),
                     .isolated = true,
                     .detects_hangs = true};
  info.skips_kernels = !info.computes_values;
  info.seconds_per_case = field["slow"].Bool() ? 1 : info.computes_values ? 0.015 : 0.05;
  if (const Field seconds = field["seconds_per_case"]; seconds.present()) {
    info.seconds_per_case = seconds.Number();
    if (!(info.seconds_per_case > 0 && info.seconds_per_case <= 3600))
      seconds.Fail("must be above 0 and at most 3600");
  }
  for (const auto& [op, expression] : field["domain"].Members()) {
    // A condition on a shipped op may name arguments that the user's op of that name lacks.
    const OpSpec* const spec = FindOp(op);
    if (spec == nullptr || !spec->is_users() || !info.calls_ttnn)
      info.domain[op] = expression.String();
  }
  if (info.calls_ttnn && info.has_all_ops) info.shipped_configs = kAllConfigs;
  if (field.Has("left_out")) {
    for (const auto& [op, reason] : field["left_out"].Members())
      info.left_out[op] = reason.String();
  }
  const Field max_workers = field["max_workers"];
  if (max_workers.present()) info.max_workers = max_workers.Integer(1, kMostWorkers);
  return info;
}

Description ReadDescription(const Field& field) {
  if (!field.present()) return {};
  field.AllowKeys({"shape", "padded_shape", "dtype", "layout", "memory"});
  Description description = {.shape = ReadShape(field["shape"])};
  if (field["padded_shape"].present() || field["dtype"].present() || field["layout"].present() ||
      field["memory"].present()) {
    description.placement = {PaddedShape(ReadSizes(field["padded_shape"])),
                             field["dtype"].Enum<DType>(), field["layout"].Enum<Layout>(),
                             ReadMemoryConfig(field["memory"])};
    if (description.placement->memory.shard_from) {
      field["memory"].Fail("needs the shard_shape that the tensor has, not shard_from");
    }
  }
  return description;
}

}  // namespace

Problem ReadProblem(const Field& field) {
  return {kProblemKinds[field["kind"].OneOf(kProblemNames)],
          WithoutNoise(field["message"].String()), WithoutNoise(field["detail"].String())};
}

Message StartRequest(bool is_restart) {
  return {ToJsonLine({{"request", "start"}, {"is_restart", is_restart}})};
}

Message ResetRequest(const std::string& command) {
  // As data, since a command need not be UTF-8.
  return {ToJsonLine({{"request", "reset"}}), command};
}

Message SignalRequest(int signal_number) {
  return {ToJsonLine({{"request", "signal"}, {"number", signal_number}})};
}

Message BeginRequest(const CaseOptions& options) {
  return {ToJsonLine({{"request", "begin"},
                      {"chip", options.chip->name},
                      {"grid", {options.chip->columns, options.chip->rows}},
                      {"dram_banks", options.chip->dram.banks},
                      {"program_cache", options.program_cache},
                      {"shapes_only", options.shapes_only},
                      {"stale_memory", NumberToJson(options.stale_memory.value_or(0))}})};
}

Message UploadRequest(Handle handle, const Input& tensor, const PackedTensor* values) {
  const bool integers = IsInteger(tensor.spec.dtype);
  Message message = {ToJsonLine({{"request", "upload"},
                                 {"handle", handle},
                                 {"spec", ToJson(tensor)},
                                 {"elements", integers ? "int64" : "float32"},
                                 {"zeros", values == nullptr}})};
  if (values != nullptr) {
    message.data = integers ? Pack<int64_t>(*values) : Pack<float>(*values);
  }
  return message;
}

Message CallRequest(Handle handle, Step step, std::span<const std::optional<Handle>> inputs,
                    const CallSource& source) {
  step.inputs.resize(step.inputs.size() - (step.preallocated ? step.output_count() : 0));
  Json request = {
      {"request", "call"}, {"handle", handle}, {"step", ToJson(step)}, {"inputs", Json::array()}};
  for (size_t i = 0; i < inputs.size(); ++i)
    request[i < step.inputs.size() ? "inputs" : "into"].push_back(inputs[i] ? Json(*inputs[i])
                                                                            : Json());
  if (const OpSpec* op = FindOp(step.op); op != nullptr && !op->built_in) {
    for (const OutputRole& output : op->outputs)
      request["step"]["overwrites"].push_back(output.overwrites ? Json(*output.overwrites)
                                                                : Json());
  }
  for (const auto& [key, text] :
       {std::pair("ttnn", &source.ttnn), std::pair("ttnn_definitions", &source.ttnn_definitions),
        std::pair("torch", &source.torch)}) {
    if (!text->empty()) request["step"][key] = *text;
  }
  if (source.is_from_saved_case) request["step"]["from_saved_case"] = true;
  return {ToJsonLine(request)};
}

Message DownloadRequest(Handle handle) {
  return {ToJsonLine({{"request", "download"}, {"handle", handle}})};
}

Message TakeKernelsRequest(std::span<const std::string> kept) {
  return {ToJsonLine({{"request", "take_kernels"}, {"kept", kept}})};
}

Problem ProblemFromText(Kind kind, const std::string& text) {
  const size_t end = text.find('\n');
  return {kind, text.substr(0, end), end == std::string::npos ? "" : text.substr(end + 1)};
}

std::optional<int> ReadExitStatus(const Message& message) {
  const absl::StatusOr<int64_t> status =
      ReadJson(message.json, [](const Field& root) { return root["status"].Integer(-255, 255); });
  return status.ok() ? std::optional<int>(*status) : std::nullopt;
}

std::optional<Problem> ReadSupervisorGreeting(const Message& message) {
  return ProblemOf(message, [](const Field& root) {
    root["protocol"].Integer(kProtocolVersion, kProtocolVersion);
  });
}

Answer<Greeting> ReadGreeting(const Message& message) {
  return ReadReply<Greeting>(message, "an attribute of the target", [](const Field& root) {
    return Greeting{ReadInfo(root),
                    ReadStrings(root["unsupported_markers"]),
                    ReadStrings(root["hang_markers"]),
                    ReadStrings(root["crash_markers"]),
                    root.Has("calls_torch") && root["calls_torch"].Bool(),
                    root.Has("describes_ops") && root["describes_ops"].Bool()};
  });
}

std::optional<Problem> ReadEmptyReply(const Message& message) {
  return ProblemOf(message, [](const Field& root) { root.AllowKeys({}); });
}

Answer<std::vector<Description>> ReadTensorReply(const Message& message, size_t count) {
  return ReadReply<std::vector<Description>>(
      message, "the tensor's description", [=](const Field& root) {
        std::vector<Description> descriptions = {ReadDescription(root["description"])};
        if (count == 1) return descriptions;
        for (const Field& later : root["later"].Items(count - 1, count - 1))
          descriptions.push_back(ReadDescription(later));
        return descriptions;
      });
}

Answer<PackedTensor> ReadDownloadReply(const Message& message, const Description& description) {
  const auto read = [&](const Field& root) -> Answer<PackedTensor> {
    HostTensor tensor = {ReadShape(root["shape"])};
    if (message.data.size() != tensor.shape.elements() * sizeof(double)) {
      root["shape"].Fail(Cat("does not fit ", message.data.size(), " bytes of float64"));
    }
    if (description.shape && *description.shape != tensor.shape) {
      return Problem{
          Kind::kNotATensor, "the tensor's values do not have its shape",
          Cat("it is described as ", *description.shape, " and downloaded as ", tensor.shape)};
    }
    tensor.values.resize(tensor.shape.elements());
    message.data.copy(reinterpret_cast<char*>(tensor.values.data()), message.data.size());
    return PackedTensor(std::move(tensor));
  };
  return ReadReply<PackedTensor>(message, "the downloaded tensor", read);
}

Answer<std::vector<std::string>> ReadKernelsReply(const Message& message) {
  return ReadReply<std::vector<std::string>>(message, "the list of kernels", [](const Field& root) {
    return ReadStrings(root["kernels"]);
  });
}

}  // namespace tilefuzz
