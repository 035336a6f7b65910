// The half of triage that finds a rule for each cause.
#include <algorithm>

#include "properties/harm.h"
#include "sweeps/triage.h"
#include "triage/explain/explain.h"
#include "triage/group/causes.h"

namespace tilefuzz {
namespace {

constexpr int kFewestExperiments = 24;
constexpr size_t kMostOtherFailures = 40;

// However short the search was. On a slow target a rule takes minutes.
int64_t FewestRules(const TargetInfo& target) { return target.slow() ? 2 : 8; }

// Those of the search that had the root's signature, and so need not be run again. They may show a
// second, rarer bug.
std::vector<Failure> FailuresLikeRoot(const Cause& cause, const StartedSuite& suite) {
  const Failure& root = cause.best->root();
  std::vector<Failure> failures;
  for (const Cause::Member& member : cause.members) {
    if (Signature(member.sample->drawn.verdict) != Signature(root.verdict)) continue;
    for (const Symptom::Occurrence& occurrence : member.symptom->occurrences) {
      if (failures.size() == kMostOtherFailures) return failures;
      const int step = occurrence.step;
      absl::StatusOr<Case> c = suite.cases->At(occurrence.index, occurrence.resized);
      if (c.ok() && c->chip == root.c.chip && step == root.verdict.step &&
          c->steps[step].op == FailingOp(root)) {
        failures.push_back({*std::move(c), root.verdict});
      }
    }
  }
  return failures;
}

// At most as many experiments as the target can run by `end`, at the speed of the search.
int BudgetUntil(Clock::time_point end, const SearchedSuite& suite, const Verdict& verdict) {
  const TargetPool& pool = *suite.live.pool;
  const int budget = BudgetsFor(pool.info(), verdict).explain;
  const Tally& tally = suite.state.tally;
  if (end == kNever || tally.seconds <= 0) return budget;
  const double cases_a_second = static_cast<double>(tally.cases) / tally.seconds / pool.size();
  return static_cast<int>(std::clamp<double>(-SecondsSince(end) * cases_a_second, 0, budget));
}

// Nothing if the time ran out before the rule was tested.
std::optional<Explanation> FindRule(const Cause& cause, const StartedSuite& suite,
                                    const TriageContext& context, int budget) {
  const Failure& root = cause.best->root();
  const std::vector<Failure> others = FailuresLikeRoot(cause, suite);
  ExplainSettings settings = {suite.cases->drawing(), budget, others};
  settings.drawing.chip = *context.options.chip;
  settings.drawing.chip_reference = root.c.chip;
  Explanation explanation = Explain(root, context, settings);
  return context.stop() ? std::nullopt : std::optional(std::move(explanation));
}

std::vector<SuiteCause> CausesToExplain(const TriageWork& work) {
  std::vector<SuiteCause> causes = CausesOf(work);
  std::erase_if(causes, std::not_fn(CanBeExplained));
  std::ranges::stable_sort(causes, {}, [](const SuiteCause& each) {
    const auto& [c, verdict] = each.cause.best->root();
    return HarmOf(c, each.suite->live.cases->ChipOf(c), verdict);
  });

  const TargetInfo& info = work.pool().info();
  int64_t experiments = 0;
  for (const SearchedSuite& suite : work.suites) experiments += suite.state.tally.cases;
  std::vector<SuiteCause> chosen;
  for (SuiteCause& each : causes) {
    const auto is_the_same = [&](const SuiteCause& other) {
      return other.suite != each.suite && MayBeOneBug(other.cause, each.cause);
    };
    if (std::ranges::any_of(chosen, is_the_same)) continue;
    experiments -= BudgetsFor(info, each.cause.best->root().verdict).explain;
    if (std::ssize(chosen) >= FewestRules(info) && experiments < 0) break;
    chosen.push_back(std::move(each));
  }
  std::erase_if(chosen,
                [](const SuiteCause& x) { return x.cause.best->diagnosis->rule.has_value(); });
  return chosen;
}

}  // namespace

void ExplainCauses(const TriageWork& work) {
  const RunListener& listener = work.listener;
  const std::vector<SuiteCause> queue = CausesToExplain(work);
  const auto explain = [&](const SuiteCause& each, Target& target) -> std::optional<Explanation> {
    const size_t number = &each - queue.data();
    const Clock::time_point end = work.EndOfTurn(number, queue.size());
    const Failure& root = each.cause.best->root();
    const int budget = BudgetUntil(end, *each.suite, root.verdict);
    if (budget < kFewestExperiments) return std::nullopt;
    listener.on_phase(Cat("Looking for rule ", number + 1, " of ", queue.size()));
    const auto stop = [&] { return listener.interrupted() || Clock::now() >= end; };
    const StartedSuite& suite = each.suite->live;
    return FindRule(each.cause, suite, suite.ContextFor(root.c, target, stop), budget);
  };
  const auto keep = [&](const SuiteCause& each, std::optional<Explanation> rule) {
    if (listener.interrupted()) return absl::OkStatus();
    Diagnosis& diagnosis = DiagnosisOf(each.cause.best, each.suite->state.symptoms);
    listener.change([&] { diagnosis.rule = std::move(rule); });
    return absl::OkStatus();
  };
  work.pool()
      .ForEach(
          queue, [&] { return work.IsOver(); }, explain, keep)
      .IgnoreError();
}

}  // namespace tilefuzz
