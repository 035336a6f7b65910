#include "sweeps/diff.h"

#include <algorithm>

#include "sweeps/merge.h"
#include "sweeps/summary.h"

namespace tilefuzz {
namespace {

// Fewer refusals than this may be the nearly valid cases that a run draws on purpose.
constexpr int64_t kRefusalsThatCount = 10;

std::vector<Finding> FailingIn(const RunState& run) {
  std::vector<Finding> findings = FindingsOf(run);
  std::erase_if(findings, [](const Finding& x) { return x.status == FindingStatus::kFixed; });
  return findings;
}

// The suite of the same name, or else the first.
size_t CounterpartOf(const Finding& finding, const RunState& its_run, const RunState& other) {
  const auto same = std::ranges::find(other.suites, its_run.suites[finding.suite].settings.name,
                                      [](const SuiteState& suite) { return suite.settings.name; });
  return same == other.suites.end() ? 0 : same - other.suites.begin();
}

Change ChangeShownBy(const Verdict& verdict, const Finding& finding) {
  if (verdict.failed()) return Change::kStillFailing;
  const Property broke = *finding.best.verdict.property;
  if (verdict.outcome == Outcome::kPass) {
    // No call that returns has crashed or hung, whatever else its target can observe.
    const bool looked = verdict.checked.Has(broke) || broke <= Property::kAcceptsValid;
    return looked ? Change::kFixed : Change::kNotSeen;
  }
  if (verdict.outcome == Outcome::kError) return Change::kNotSeen;
  return verdict.beyond_target || verdict.outcome == Outcome::kOutOfMemory ? Change::kNewlyRefused
                                                                           : Change::kFixed;
}

// Of a finding that the later run lacks.
RunDiff::Entry Gone(Finding finding, const RunState& earlier, const DiffSide& later) {
  const size_t suite = CounterpartOf(finding, earlier, later.run);
  if (const std::optional<Verdict> verdict = later.replay(suite, finding)) {
    return {ChangeShownBy(*verdict, finding), std::move(finding), false, true};
  }
  const bool tried = TriedCase(later.run, suite, earlier, finding.suite, finding.first_case);
  return {tried ? Change::kFixed : Change::kNotSeen, std::move(finding)};
}

// Of a finding that the earlier run lacks. It may only have missed it.
RunDiff::Entry Come(Finding finding, const RunState& later, const DiffSide& earlier) {
  const std::optional<Verdict> verdict =
      earlier.replay(CounterpartOf(finding, later, earlier.run), finding);
  const bool was_there = verdict && verdict->property == finding.best.verdict.property;
  return {was_there ? Change::kStillFailing : Change::kNew, std::move(finding), true,
          verdict.has_value()};
}

std::vector<std::string> RefusedCalls(const RunState& earlier, const RunState& later) {
  const Coverage before = earlier.Total().coverage;
  const Coverage after = later.Total().coverage;
  const auto taken = [&](const Coverage::Counts& counts) {
    return CountOf(counts, Fate::kPassed) + CountOf(counts, Fate::kPlanned);
  };
  std::vector<std::string> conditions;
  for (const std::string& op : OpsOf(later)) {
    for (const Aspect& aspect : MatrixAspects()) {
      for (const Trait trait : aspect.traits) {
        const Coverage::Counts was = before.CountsOf(op, trait);
        const Coverage::Counts is = after.CountsOf(op, trait);
        if (taken(was) > CountOf(was, Fate::kRefused) &&
            taken(is) + CountOf(is, Fate::kFailed) == 0 &&
            CountOf(is, Fate::kRefused) >= kRefusalsThatCount) {
          conditions.push_back(Cat("op == ", op, " && ", TraitNames()[trait]));
        }
      }
    }
  }
  return conditions;
}

}  // namespace

RunDiff DiffRuns(const DiffSide& earlier, const DiffSide& later) {
  const std::vector<Finding> before = FailingIn(earlier.run);
  const std::vector<Finding> after = FailingIn(later.run);
  const auto is_among = [](const Finding& finding, const std::vector<Finding>& others) {
    return std::ranges::any_of(others, [&](const Finding& x) { return SameCause(x, finding); });
  };
  RunDiff diff = {.refused_calls = RefusedCalls(earlier.run, later.run)};
  for (const Finding& finding : after) {
    diff.findings.push_back(is_among(finding, before)
                                ? RunDiff::Entry{Change::kStillFailing, finding, true}
                                : Come(finding, later.run, earlier));
  }
  for (const Finding& finding : before) {
    if (!is_among(finding, after)) diff.findings.push_back(Gone(finding, earlier.run, later));
  }
  std::ranges::stable_sort(diff.findings, {}, &RunDiff::Entry::change);
  return diff;
}

}  // namespace tilefuzz
