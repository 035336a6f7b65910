#include "triage/explain/choose_rule.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tilefuzz {
namespace {

constexpr Weights kShort = {.pass = 0.5, .clause = 0.015};
// With fewer, even a true clause rests on a case or two.
constexpr size_t kFewestRowsToPrune = 200;

// As multiples of the weights with which the rule was fitted. Each fit starts from the one before:
// down from the fitted rule to the short one, and up again, which often ends somewhere better.
constexpr auto kStepsDown = std::to_array<Weights>({{1, 1}, {0.6, 0.7}, {1.5, 2}, {0.8, 3}});
constexpr auto kStepsUp = std::to_array<Weights>({{0.8, 6}, {1.3, 3}, {1, 1.2}});

// In units of the chance that a rule is tolerable.
constexpr double kCostOfSimpleClause = 0.011;

// Measured error rates vary between runs, and more often get worse than better.
double ChanceOfBeingWithin(double share, double tolerable) {
  return 1 / (1 + std::exp((share / tolerable - 0.78) / 0.15));
}

struct Contender {
  Rule rule;
  double passes = 0;  // The share of new cases inside it.
};

double WorthOf(const Contender& contender, Table& table) {
  const auto& [rule, passes] = contender;
  const RowSet inside = table.Where(rule);
  const double misses = ShareOutside(inside, table.failed() & table.unbiased());
  // A rare branch is all but absent from the unbiased rows, and well represented among the others.
  const double all_misses = ShareOutside(inside, table.failed());
  return ChanceOfBeingWithin(passes, kTolerablePasses) *
             ChanceOfBeingWithin(misses, kTolerableMisses) -
         passes - (misses + all_misses) - kCostOfSimpleClause * CostOf(rule, table.terms());
}

}  // namespace

Rule ShortRule(Table& table, const Rule& fitted) {
  if (table.rows() < kFewestRowsToPrune) return fitted;
  Rule brief = FitRoundRules(table, fitted, {&kShort, 1}).front();
  // A branch that lies mostly outside describes a second, rarer bug, and is kept.
  for (const Conjunction& branch : fitted) {
    if (ShareOutside(table.Where(brief), table.Where(branch) & table.failed()) > 0.5)
      brief.push_back(branch);
  }
  return brief;
}

Rule ChooseRule(ExperimentLog& log, const Rule& fitted, const Weights& weights, int64_t cases) {
  std::vector<Weights> ladder;
  const auto scaled = [&](const Weights& step) {
    return Weights{weights.pass * step.pass, weights.clause * step.clause};
  };
  std::ranges::transform(kStepsDown, std::back_inserter(ladder), scaled);
  ladder.push_back(kShort);
  std::ranges::transform(kStepsUp, std::back_inserter(ladder), scaled);
  std::vector<Contender> contenders;
  for (Rule& rule : FitRoundRules(log.table(), fitted, ladder)) {
    if (std::ranges::count(contenders, rule, &Contender::rule) == 0)
      contenders.push_back({std::move(rule)});
  }
  for (Contender& contender : contenders)
    contender.passes = log.DrawInside(contender.rule, cases / std::ssize(ladder));
  const auto worth = [&](const Contender& each) { return WorthOf(each, log.table()); };
  return std::ranges::max(contenders, {}, worth).rule;
}

}  // namespace tilefuzz
