#include "sweeps/state/inconclusive.h"

#include <algorithm>
#include <iterator>
#include <set>

namespace tilefuzz {
namespace {

RequiredChecks RequiredChecksOf(const SuiteState& suite) {
  const Suite& settings = suite.settings;
  const Evidence& evidence = suite.tally.evidence;
  const bool asks_for_invalid_calls =
      settings.properties == std::vector{Cat(Property::kRefusesInvalid)} ||
      (!settings.where.empty() && 2 * evidence.Total().other > evidence.cases);
  return !settings.corpus.empty() || asks_for_invalid_calls ? RequiredChecks::kAnyCheck
                                                            : RequiredChecks::kValidCalls;
}

// A suite may have fewer cases than the run has shards.
bool IsLeftToOtherShards(const SuiteState& suite, const RunState& run) {
  const int64_t cases = suite.settings.budget.cases.value_or(0);
  return cases > 0 && cases < *run.shards.begin();
}

std::vector<std::string> SuiteInconclusiveReasons(const SuiteState& suite, const RunState& run) {
  std::vector<std::string> reasons;
  if (!suite.stop_reason.empty()) reasons.push_back(suite.stop_reason);
  if (suite.searched && !IsLeftToOtherShards(suite, run)) {
    std::ranges::move(InconclusiveCaseReasons(suite.tally.evidence, RequiredChecksOf(suite)),
                      std::back_inserter(reasons));
  }
  if (const auto miss = std::ranges::find(suite.misses, false, &UnexpectedCase::was_checked);
      miss != suite.misses.end()) {
    reasons.push_back(Cat("the saved case ", miss->name, " could not be checked"));
  }
  for (std::string& reason : reasons) {
    if (run.suites.size() > 1) reason = Cat(suite.settings.name, ": ", reason);
  }
  return reasons;
}

// What the suites on one target have checked together.
struct TargetEvidence {
  const SuiteState* first;
  Evidence evidence;
  std::set<std::string> named;
  std::set<std::string> drawable;
  RequiredChecks needs = RequiredChecks::kAnyCheck;
};

std::vector<TargetEvidence> ByTarget(const RunState& run) {
  std::vector<TargetEvidence> all;
  for (const SuiteState& suite : run.suites) {
    auto target = std::ranges::find_if(
        all, [&](const TargetEvidence& x) { return OnSameTarget(*x.first, suite); });
    if (target == all.end()) target = all.insert(target, {&suite});
    target->evidence.Merge(suite.tally.evidence);
    target->named.insert(suite.settings.ops.begin(), suite.settings.ops.end());
    if (suite.settings.corpus.empty()) target->drawable.insert(suite.ops.begin(), suite.ops.end());
    target->needs = std::min(target->needs, RequiredChecksOf(suite));
  }
  return all;
}

}  // namespace

std::vector<std::string> InconclusiveReasons(const RunState& run) {
  std::vector<std::string> reasons;
  for (const SuiteState& suite : run.suites) {
    std::ranges::move(SuiteInconclusiveReasons(suite, run), std::back_inserter(reasons));
  }
  if (!run.finished()) {
    reasons.emplace_back("the run did not finish; continue it with --resume");
    return reasons;
  }
  const std::vector<TargetEvidence> targets = ByTarget(run);
  for (const TargetEvidence& target : targets) {
    const std::vector<std::string> named(target.named.begin(), target.named.end());
    for (const std::string& reason : InconclusiveOpReasons(target.evidence, named, target.needs)) {
      reasons.push_back(targets.size() > 1 ? Cat("on ", target.first->target, ", ", reason)
                                           : reason);
    }
  }
  const auto ran_nothing = [](const SuiteState& suite) { return suite.tally.cases == 0; };
  if (reasons.empty() && std::ranges::all_of(run.suites, ran_nothing)) {
    return InconclusiveCaseReasons({}, RequiredChecks::kAnyCheck);
  }
  return reasons;
}

std::vector<std::string> OpsNotReached(const RunState& run) {
  std::set<std::string> ops;
  for (const TargetEvidence& target : ByTarget(run)) {
    std::ranges::copy_if(target.drawable, std::inserter(ops, ops.end()),
                         [&](const std::string& op) { return target.evidence.Of(op).calls == 0; });
  }
  return {ops.begin(), ops.end()};
}

}  // namespace tilefuzz
