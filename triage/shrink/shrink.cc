#include "triage/shrink/shrink.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "core/hash.h"
#include "generators/shrink/simpler.h"
#include "ops/spec/write_case.h"
#include "properties/headline.h"
#include "triage/same_bug.h"

namespace tilefuzz {
namespace {

// Saves the budget from cases that the target cannot run, or that lack the op which is to blame.
bool CanFailAlike(const Case& c, const Failure& failure, const TargetInfo& target) {
  const std::string& stage = failure.verdict.stage;
  if (stage == failure.c.steps[failure.verdict.step].op) {
    return std::ranges::count(c.steps, stage, &Step::op) > 0;
  }
  return std::ranges::count(target.ops, c.steps[0].op) > 0;
}

// Without values, a simulator's cases run on its mock device, which is far quicker.
bool ShowsOnMockDevice(const Failure& failure, Target& target, CheckOptions options) {
  if (!target.info().has_mock_device || IsBrokenByKernel(*failure.verdict.property)) return false;
  options.shapes_only = true;
  return Signature(Check(failure.c, target, options)) == Signature(failure.verdict);
}

}  // namespace

Failure Shrink(Failure failure, const TriageContext& context, int budget) {
  Target& target = context.target;
  const CheckOptions& options = context.options;
  const std::string signature = Signature(failure.verdict);
  CheckOptions quick = options;
  quick.try_from_dram = false;
  if (budget > 0 && ShowsOnMockDevice(failure, target, quick)) {
    constexpr double kSecondsOnMockDevice = 0.05;
    TargetInfo mock = target.info();
    mock.seconds_per_case = kSecondsOnMockDevice;
    budget = std::max(budget, BudgetsFor(mock, failure.verdict).shrink);
    quick.shapes_only = true;
  }
  Case start = failure.c;
  start.expect = {};  // It was about the original shapes.

  // The passes come round again after a success, and so propose many cases twice.
  std::unordered_set<uint64_t> tried;
  Failure best = failure;
  bool is_lost = false;
  const auto fails_alike = [&](const Case& candidate) {
    if (!CanFailAlike(candidate, failure, target.info())) return false;
    if (!tried.insert(StableHash(ToJsonLine(ToJson(candidate)))).second) return false;
    Failure simpler = {candidate, Check(candidate, target, quick)};
    is_lost = simpler.verdict.target_lost;
    const bool is_same =
        MatchBugs({simpler}, {failure}, {Derivation::Kind::kShrunk}) == BugMatch::kSame &&
        !context.is_known(simpler.c, simpler.verdict);
    if (is_same) best = std::move(simpler);
    return is_same;
  };
  ShrinkWhile(std::move(start), *options.chip, fails_alike,
              [&] { return is_lost || std::ssize(tried) >= budget || context.stop(); });
  if (is_lost) return best;

  // A worker that an earlier candidate damaged can fail on a correct one.
  target.Restart();
  Verdict again = Check(best.c, target, options);
  if (again.target_lost) return best;
  best.verdict = std::move(again);
  return Signature(best.verdict) == signature ? std::move(best) : std::move(failure);
}

void NoteFound(Failure& failure, const TargetInfo& target, const std::vector<std::string>& faults,
               std::optional<uint64_t> seed) {
  Json notes = failure.c.notes.empty() ? Json::object() : Json::parse(failure.c.notes);
  // These were about the case before shrinking.
  for (const char* key : {"baseline", "call"}) notes.erase(key);
  Json& found = notes["found"] = {{"target", target.name},
                                  {"version", target.version},
                                  {"property", NameOf(*failure.verdict.property)},
                                  {"message", failure.verdict.FullMessage()}};
  if (FailedInUpload(failure.verdict)) found["in_upload"] = true;
  if (seed) found["seed"] = *seed;
  found["faults"] = faults;
  failure.c.notes = ToJsonLine(notes);
}

}  // namespace tilefuzz
