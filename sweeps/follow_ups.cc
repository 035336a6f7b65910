#include "sweeps/follow_ups.h"

#include <algorithm>
#include <functional>

#include "targets/worker/ttnn_releases.h"
#include "triage/budgets.h"
#include "triage/shrink/realistic.h"

namespace tilefuzz {
namespace {

constexpr int kMostRealisticTries = 60;

Diagnosis& DiagnosisOfBest(const SuiteCause& each) {
  return DiagnosisOf(each.cause.best, each.suite->state.symptoms);
}

std::vector<SuiteCause> CausesToFollowUp(const TriageWork& work) {
  std::vector<SuiteCause> causes = CausesOf(work);
  std::erase_if(causes, std::not_fn(CanBeExplained));
  return causes;
}

}  // namespace

void FindRealisticCases(const TriageWork& work) {
  std::vector<SuiteCause> causes = CausesToFollowUp(work);
  std::erase_if(causes, [](const SuiteCause& each) {
    return !each.suite->live.settings.around.empty() || each.cause.best->diagnosis->realistic;
  });
  const auto find = [&](const SuiteCause& each, Target& target) {
    work.listener.on_phase("Trying the calls of real networks");
    const Failure& root = each.cause.best->root();
    const Explanation* rule = RuleOf(each.cause);
    const int budget = std::min(BudgetsFor(target.info(), root.verdict).root, kMostRealisticTries);
    return RealisticFailure(
        root, rule == nullptr ? "" : rule->condition,
        each.suite->live.ContextFor(root.c, target, [&] { return work.IsOver(); }), budget);
  };
  const auto keep = [&](const SuiteCause& each, std::optional<Failure> found) {
    work.listener.change([&] { DiagnosisOfBest(each).realistic = std::move(found); });
    return absl::OkStatus();
  };
  work.pool()
      .ForEach(
          causes, [&] { return work.IsOver(); }, find, keep)
      .IgnoreError();
}

void TryEarlierReleases(const TriageWork& work) {
  TargetChoice choice = work.suites[0].live.settings.target;
  if (choice.name != "ttnn-dry" && choice.name != "ttnn-sim") return;
  choice.python.clear();
  std::vector<SuiteCause> causes = CausesToFollowUp(work);
  for (const std::string& release : EarlierTtnnReleases(ReleaseOf(work.pool().info().version))) {
    std::erase_if(causes, [](const SuiteCause& each) {
      return std::ranges::count(DiagnosisOfBest(each).earlier_releases, Outcome::kPass,
                                &EarlierRelease::outcome) > 0;
    });
    if (causes.empty() || work.IsOver()) return;
    work.listener.on_phase(Cat("Trying the findings on TTNN ", release));
    choice.ttnn = release;
    const absl::StatusOr<std::unique_ptr<TargetPool>> pool = StartTarget(choice, 1);
    if (!pool.ok()) continue;
    for (const SuiteCause& each : causes) {
      std::vector<EarlierRelease>& tried = DiagnosisOfBest(each).earlier_releases;
      if (work.IsOver() || std::ranges::count(tried, release, &EarlierRelease::release) > 0)
        continue;
      const Case& c = each.cause.best->root().c;
      CheckOptions options = each.suite->live.OptionsFor(c);
      options.domain = (*pool)->domain();
      const Verdict verdict = Check(c, (*pool)->first(), options);
      if (!verdict.target_lost && !verdict.lacks_op)
        work.listener.change([&] { tried.push_back({release, verdict.outcome}); });
    }
  }
}

}  // namespace tilefuzz
