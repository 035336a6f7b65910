#include "corpus/import/lower_call.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "corpus/import/lowering.h"
#include "generators/edits/case_checks.h"
#include "ops/described/op.h"
#include "ops/spec/op_patterns.h"
#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"
#include "properties/check.h"

namespace tilefuzz::importing {
namespace {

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

  static const Lowerings aten = AtenLowerings();
  static const Lowerings ttnn = TtnnLowerings();
  const Lowerings& by_name = is_aten ? aten : ttnn;
  std::vector<Lowering> lowerings;
  if (const auto own = by_name.find(name); own != by_name.end()) lowerings.push_back(own->second);
  if (is_aten && !lowerings.empty() && name != "div") return lowerings;
  if (!is_aten && (name == "matmul" || name == "linear"))
    lowerings.emplace_back(std::bind_front(LowerWithActivation, name));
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
    ReadConfigs(draft);
    RequestOutput(draft);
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
  if (!call.chip.empty()) draft.built().chip = call.chip;
  Case c = Reparsed(draft.built());
  if (const absl::Status limits = CheckLimits(c, /*shapes_only=*/true); !limits.ok())
    LeaveOut("no case can hold it: ", MessageOf(limits));
  const auto place = [&] {
    return call.is_exact ? Validity(c, *LoadChip(c.chip)) : PutOnChip(c, draft);
  };
  absl::Status status = place();
  // Many of TTNN's ops take only the strategy from a sharded memory config, and cut their own
  // shards.
  if (Step& last = c.steps.back(); !status.ok() && last.memory && !FindOp(last.op)->needs_memory) {
    const std::optional<MemoryConfig> asked = std::exchange(last.memory, std::nullopt);
    status = place();
    if (status.ok()) {
      draft.NoteDifference("without its memory_config, whose shards do not fit the output");
    } else {
      last.memory = asked;
    }
  }
  if (!status.ok() && !call.is_exact) LeaveOut("it is no valid case: ", MessageOf(status));
  // It counts as a loss, so that a valid way to write the call is preferred.
  if (!status.ok())
    draft.NoteDifference(Cat("assuming that it was meant, though ", MessageOf(status)));
  c.shapes_only = !CheckLimits(c, false).ok();
  if (c.shapes_only) draft.NoteDifference("shapes only, since it is past the limits for values");
  std::vector<std::string> ops;
  for (const Step& step : c.steps) {
    if (std::ranges::count(ops, step.op) == 0) ops.push_back(step.op);
  }
  if (c.steps.size() > 1) draft.NoteDifference(Cat("as steps of ", Join(ops, " and ")));
  return c;
}

// Whether the case calls another function of TTNN than the program did.
bool IsTranslated(const RecordedCall& call, const Case& c) {
  return c.steps.size() > 1 || !call.op.ends_with(Cat(".", PlainFormOf(*FindOp(c.steps[0].op))));
}

}  // namespace

// If no lowering works, the first says why.
LoweredCall LowerCall(const RecordedCall& call) {
  if (!call.defect.empty()) LeaveOut(call.defect);
  const auto cost = [&](const LoweredCall& lowered) {
    return 2 * lowered.losses + (call.is_exact && IsTranslated(call, lowered.c) ? 1 : 0);
  };
  std::optional<LoweredCall> best;
  std::string reason;
  for (const Lowering& lowering : LoweringsOf(call)) {
    try {
      Draft draft(call);
      Lower(call, lowering, draft);
      LoweredCall lowered = {Finish(call, draft), draft.differences(), draft.losses(),
                             draft.origins()};
      if (!best || cost(lowered) < cost(*best)) best = std::move(lowered);
    } catch (const LeftOut& left_out) {
      if (reason.empty()) reason = left_out.what();
    }
    if (best && cost(*best) == 0) break;
  }
  if (!best) LeaveOut(reason.empty() ? "tilefuzz has no such op" : reason);
  return *std::move(best);
}

}  // namespace tilefuzz::importing
