#include "corpus/import/import.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/json_tokens.h"
#include "corpus/import/lowering.h"
#include "generators/edits/case_checks.h"
#include "ops/described/op.h"
#include "ops/spec/op_patterns.h"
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

using Lowering = std::function<void(Draft&)>;

// The ways in which the call may be written, the preferred one first. They are found by the bare
// name: "softmax" for "aten._softmax.default", and "add" for "ttnn.add_" or "ttnn::add".
std::vector<Lowering> LoweringsOf(const RecordedCall& call) {
  std::string_view name = call.op;
  const auto strip = [&](std::string_view prefix) {
    const bool has_it = name.starts_with(prefix);
    if (has_it) name.remove_prefix(prefix.size());
    return has_it;
  };
  const bool is_aten = strip("aten.");
  if (is_aten) name = name.substr(0, name.find('.'));
  if (!is_aten && !strip("ttnn.") && !strip("ttnn::") && !strip("Tensor::")) return {};
  strip("_");
  const std::string_view exact = name.substr(name.find_last_of(".:") + 1);
  if (name.ends_with('_')) name.remove_suffix(1);

  static const importing::Lowerings aten = importing::AtenLowerings();
  static const importing::Lowerings ttnn = importing::TtnnLowerings();
  const importing::Lowerings& by_name = is_aten ? aten : ttnn;
  std::vector<Lowering> lowerings;
  if (const auto own = by_name.find(name); own != by_name.end()) lowerings.push_back(own->second);
  if (is_aten && !lowerings.empty() && name != "div") return lowerings;
  if (!is_aten && (name == "matmul" || name == "linear"))
    lowerings.emplace_back(std::bind_front(importing::LowerWithActivation, name));
  for (const OpSpec& op : AllOps()) {
    if (op.shipped && !op.description->text.ttnn.has_own_call && !op.variadic &&
        PlainFormOf(op) == (is_aten ? name : exact))
      lowerings.emplace_back(
          [&op, is_aten](Draft& draft) { LowerByDescription(op, is_aten, draft); });
  }
  return lowerings;
}

void Lower(const RecordedCall& call, const Lowering& lowering, Draft& draft) {
  lowering(draft);
  if (draft.built().steps.empty()) LeaveOut("it computes nothing");
  if (!call.op.starts_with("aten.")) {
    importing::ReadConfigs(draft);
    importing::RequestOutput(draft);
  }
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

struct Lowered {
  Case c;
  std::vector<std::string> differences;
  int64_t losses;
};

// By the lowering that loses least. If none works, the first says why.
Lowered LowerBest(const RecordedCall& call) {
  if (!call.defect.empty()) LeaveOut(call.defect);
  std::optional<Lowered> best;
  std::string reason;
  for (const Lowering& lowering : LoweringsOf(call)) {
    try {
      Draft draft(call);
      Lower(call, lowering, draft);
      Case c = Finish(call, draft);
      if (!best || draft.losses() < best->losses)
        best = {std::move(c), draft.differences(), draft.losses()};
    } catch (const importing::LeftOut& left_out) {
      if (reason.empty()) reason = left_out.what();
    }
    if (best && best->losses == 0) break;
  }
  if (!best) LeaveOut(reason.empty() ? "tilefuzz has no such op" : reason);
  return *std::move(best);
}

}  // namespace

absl::StatusOr<std::vector<ImportedCall>> ImportTrace(std::string_view text,
                                                      std::string_view origin,
                                                      std::string_view graph) {
  ASSIGN_OR_RETURN(Recording recording, ReadRecording(text));
  if (!graph.empty() && text.find(importing::kOpaqueComputeConfig) != std::string_view::npos) {
    // Without the graph, each call says that it lost its config.
    VisitJson(graph, [&](const Field& root) {
      FillInComputeConfigs(root, recording.calls);
    }).IgnoreError();
  }
  std::vector<ImportedCall> imported;
  std::map<std::string, int64_t> calls_of_op;
  std::set<std::string> seen;
  for (const RecordedCall& call : recording.calls) {
    ImportedCall& result = imported.emplace_back();
    result.op = call.op;
    result.number = calls_of_op[call.op]++;
    try {
      auto [c, differences, losses] = LowerBest(call);
      if (recording.has_repeats && !seen.insert(call.op + ToJsonLine(ToJson(c))).second) {
        LeaveOut("it repeats an earlier call");
      }
      result.differences = std::move(differences);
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
