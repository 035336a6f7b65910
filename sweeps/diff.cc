#include "sweeps/diff.h"

#include <algorithm>

#include "features/conditions.h"
#include "properties/harm.h"
#include "sweeps/retry.h"
#include "sweeps/state/merge.h"
#include "sweeps/state/summary.h"
#include "triage/shrink/root.h"
#include "triage/shrink/shrink.h"

namespace tilefuzz {
namespace {

// Fewer refusals than this may be the nearly valid cases that a run draws on purpose.
constexpr int64_t kMinRefusals = 10;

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

struct FailingCase {
  const Case* c;
  Property broke;
};

// A finding may hold a second bug of the same signature, as a member or as a branch of its rule.
std::vector<FailingCase> CasesOf(const Finding& finding) {
  constexpr size_t kMostCases = 8;
  const Property broke = *finding.best.verdict.property;
  std::vector<FailingCase> cases = {{&finding.best.c, broke}};
  for (size_t i = 1; finding.rule && i < finding.rule->branches.size(); ++i) {
    cases.push_back({&finding.rule->branches[i].shrunk, broke});
  }
  for (const Finding::Member& member : finding.members) {
    if (finding.members.size() > 1)
      cases.push_back({&member.best.c, *member.best.verdict.property});
  }
  cases.resize(std::min(cases.size(), kMostCases));
  return cases;
}

struct RetriedCase {
  Retried retried;
  Property broke;  // In the run that found the case.
};

// Replays the finding's cases on the other run's target. Returns the first result that
// `is_decisive`, or else the first case's.
std::optional<RetriedCase> ReplayOn(const DiffSide& other, const Finding& finding,
                                    const RunState& its_run,
                                    const std::function<bool(const RetriedCase&)>& is_decisive) {
  std::optional<RetriedCase> first;
  for (const auto [c, broke] : CasesOf(finding)) {
    const std::optional<TriageContext> context =
        other.context(CounterpartOf(finding, its_run, other.run), *c);
    if (!context) return std::nullopt;
    context->target.Restart();
    RetriedCase replayed = {Retry(*c, RecurrenceOf(its_run, finding), *context), broke};
    if (is_decisive(replayed)) return replayed;
    if (!first) first = std::move(replayed);
  }
  return first;
}

Change ChangeShownBy(const RetriedCase& replayed) {
  const auto& [retried, broke] = replayed;
  const Verdict& verdict = retried.verdict;
  if (verdict.failed()) return Change::kStillFailing;
  if (verdict.outcome == Outcome::kError) return Change::kNotSeen;
  if (verdict.outcome != Outcome::kPass &&
      (verdict.beyond_target || verdict.outcome == Outcome::kOutOfMemory)) {
    return Change::kNewlyRefused;
  }
  // A call that returned did not crash or hang, whichever properties its target can check.
  const bool was_checked = verdict.outcome == Outcome::kRefused || verdict.checked.Has(broke) ||
                           broke <= Property::kAcceptsValid;
  return was_checked && retried.enough ? Change::kFixed : Change::kNotSeen;
}

// Classifies a finding of the earlier run.
RunDiff::Entry ClassifyOld(const Finding& finding, const RunState& earlier, const DiffSide& later) {
  const auto is_not_fixed = [](const RetriedCase& x) { return ChangeShownBy(x) != Change::kFixed; };
  if (const std::optional<RetriedCase> replayed = ReplayOn(later, finding, earlier, is_not_fixed)) {
    return {ChangeShownBy(*replayed), finding, false, replayed->retried.verdict};
  }
  const bool is_fixed = finding.confirmation.reproduces == Reproduces::kAlways &&
                        PassedSameCase(later.run, CounterpartOf(finding, earlier, later.run),
                                       earlier, finding.suite, finding.first_case);
  return {is_fixed ? Change::kFixed : Change::kNotSeen, finding};
}

// Triages a finding that its run had no time for, since comparing needs the result.
void TriageOn(const DiffSide& later, size_t suite, Finding& finding) {
  const std::optional<TriageContext> context = later.context(suite, finding.best.c);
  if (!context || (finding.effects && !finding.effects->empty())) return;
  Failure failure = {finding.best.c, Check(finding.best.c, context->target, context->options)};
  if (Signature(failure.verdict) != Signature(finding.best.verdict)) return;
  const int budget = BudgetsFor(context->target.info(), failure.verdict).shrink;
  finding.best =
      Root(Shrink(std::move(failure), *context, budget), *context, later.run.suites[suite].ops);
  finding.effects = EffectsOnRoot(finding.best, *context);
}

bool HasBranchOutside(const Finding& finding, const Finding& old) {
  if (!finding.rule || !old.rule || old.rule->approximate) return false;
  const absl::StatusOr<Expression> condition = ParseCondition(old.rule->condition);
  return condition.ok() && finding.op() == old.op() &&
         std::ranges::any_of(finding.rule->branches, [&](const Explanation::Branch& branch) {
           return !HoldsAtEnd(*condition, branch.shrunk);
         });
}

// May triage both findings in place, so pass copies.
BugMatch MatchOn(const DiffSide& later, Finding& finding, Finding& old) {
  if (finding.status == FindingStatus::kKnown && finding.id == old.id) return BugMatch::kSame;
  BugMatch match = MatchFindings(finding, old, /*by_rules=*/true);
  const auto cannot_be_triaged = [](const Finding& x) {
    return x.confirmation.reproduces == Reproduces::kFlaky ||
           x.confirmation.reproduces == Reproduces::kAfterEarlierCases;
  };
  if (match == BugMatch::kMaybe && cannot_be_triaged(finding) && cannot_be_triaged(old)) {
    return BugMatch::kSame;
  }
  if (match == BugMatch::kMaybe) {
    TriageOn(later, finding.suite, finding);
    TriageOn(later, finding.suite, old);
    match = MatchFindings(finding, old, /*by_rules=*/true);
  }
  return match == BugMatch::kSame && HasBranchOutside(finding, old) ? BugMatch::kMaybe : match;
}

// Classifies a later finding that matches no earlier one. The earlier run may just have missed it.
RunDiff::Entry ClassifyNew(const Finding& finding, const RunState& later, const DiffSide& earlier) {
  const auto is_new = [](const RetriedCase& x) {
    return !x.retried.verdict.failed() || IsNewHarm(*x.retried.verdict.property, x.broke);
  };
  const std::optional<RetriedCase> replayed = ReplayOn(earlier, finding, later, is_new);
  if (!replayed) return {Change::kNew, finding, true};
  return {is_new(*replayed) ? Change::kNew : Change::kStillFailing, finding, true,
          replayed->retried.verdict};
}

std::vector<std::string> RefusedCalls(const RunState& earlier, const RunState& later) {
  const Coverage before = earlier.Total().coverage;
  const Coverage after = later.Total().coverage;
  const auto accepted = [&](const Coverage::Counts& counts) {
    return CountOf(counts, CallResult::kPassed) + CountOf(counts, CallResult::kPlanned);
  };
  std::vector<std::string> conditions;
  for (const std::string& op : OpsOf(later)) {
    for (const Aspect& aspect : MatrixAspects()) {
      for (const Trait trait : aspect.traits) {
        const Coverage::Counts was = before.CountsOf(op, trait);
        const Coverage::Counts is = after.CountsOf(op, trait);
        if (accepted(was) > CountOf(was, CallResult::kRefused) &&
            accepted(is) + CountOf(is, CallResult::kFailed) == 0 &&
            CountOf(is, CallResult::kRefused) >= kMinRefusals) {
          conditions.push_back(Cat("op == ", op, " && ", TraitNames()[trait]));
        }
      }
    }
  }
  return conditions;
}

}  // namespace

RunDiff DiffRuns(const DiffSide& earlier, const DiffSide& later) {
  std::vector<Finding> before = FailingIn(earlier.run);
  std::vector<RunDiff::Entry> old_entries;
  old_entries.reserve(before.size());
  for (const Finding& finding : before)
    old_entries.push_back(ClassifyOld(finding, earlier.run, later));

  RunDiff diff = {.refused_calls = RefusedCalls(earlier.run, later.run)};
  std::vector<bool> is_listed(before.size());  // As a finding of the later run.
  for (const Finding& finding : FailingIn(later.run)) {
    Finding triaged = finding;
    bool was_found_before = false;
    std::string resembles;
    for (size_t i = 0; i < before.size(); ++i) {
      // A bug whose own case no longer fails is not this one, however alike they look.
      if (old_entries[i].change == Change::kFixed || old_entries[i].change == Change::kNewlyRefused)
        continue;
      const BugMatch match = MatchOn(later, triaged, before[i]);
      if (match == BugMatch::kMaybe) resembles = before[i].id;
      if (match != BugMatch::kSame) continue;
      was_found_before = true;
      is_listed[i] = true;
    }
    RunDiff::Entry& entry = diff.findings.emplace_back(
        was_found_before ? RunDiff::Entry{Change::kStillFailing, finding, true}
                         : ClassifyNew(finding, later.run, earlier));
    if (entry.change == Change::kNew && !entry.replayed) entry.resembles = resembles;
  }
  for (size_t i = 0; i < old_entries.size(); ++i) {
    if (!is_listed[i]) diff.findings.push_back(std::move(old_entries[i]));
  }
  std::ranges::stable_sort(diff.findings, {}, &RunDiff::Entry::change);
  return diff;
}

}  // namespace tilefuzz
