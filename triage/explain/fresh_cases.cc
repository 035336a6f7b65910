#include "triage/explain/fresh_cases.h"

#include <algorithm>
#include <set>

#include "generators/steering/case_stream.h"

namespace tilefuzz {
namespace {

constexpr double kMostPasses = 0.1;
// Low, since several rules may be tested, each after every case.
constexpr double kMostChance = 0.025;
// Enough for a rule so rare that each of its cases must be edited to meet it.
constexpr int kAttemptsAtOneFreshCase = 10'000;
constexpr int kMostUnusableDraws = 20;

// Shows `take` the result of one new case after another, until it returns false.
void RunFreshCases(ExperimentLog& log, const std::string& condition, std::optional<CaseMix> mix,
                   const std::function<bool(const Result&)>& take) {
  Trials& trials = log.trials();
  if (trials.done()) return;
  const std::optional<Generator> generator =
      trials.Drawing(condition, kAttemptsAtOneFreshCase, mix);
  if (!generator) return;
  // A run starts with cases that are steered to be unusual, and the rule must hold for those.
  const CaseStream stream(*generator, kExperimentSeed + 1 + trials.spent(), /*steers=*/!mix);
  for (int64_t index = 0, unusable = 0; !trials.done() && unusable < kMostUnusableDraws; ++index) {
    const absl::StatusOr<Case> c = stream.At(index);
    if (!c.ok() || trials.WasRun(*c)) {
      ++unusable;
    } else if (!take(log.TryDrawn(*c))) {
      return;
    }
  }
}

}  // namespace

bool ShowsRuleHolds(int64_t cases, int64_t failed) {
  if (cases < kFewestFreshCases || 10 * failed < 9 * cases) return false;
  double exactly = std::pow(1 - kMostPasses, cases);
  double at_most = exactly;
  for (int64_t passed = 1; passed <= cases - failed; ++passed) {
    exactly *= kMostPasses / (1 - kMostPasses) * static_cast<double>(cases - passed + 1) /
               static_cast<double>(passed);
    at_most += exactly;
  }
  return at_most <= kMostChance;
}

std::optional<Explanation::Evidence> TestInside(ExperimentLog& log, const Rule& rule,
                                                int64_t fewest) {
  Explanation::Evidence evidence;
  const auto holds = [&] {
    const int64_t hidden = evidence.inside_hidden;
    // Where other failures hide this one in some cases, the rule must also hold for the rest.
    return ShowsRuleHolds(evidence.inside + hidden, evidence.inside_failed + hidden) &&
           evidence.inside_failed >= kFewestFreshCases / 2 &&
           10 * evidence.inside_failed >= 9 * evidence.inside;
  };
  RunFreshCases(log, log.Text(rule), std::nullopt, [&](const Result& result) {
    ++(result.outcome == TrialOutcome::kOtherBug ? evidence.inside_hidden : evidence.inside);
    evidence.inside_failed += result.outcome == TrialOutcome::kBug ? 1 : 0;
    // What is left of the budget is then better spent on another rule.
    const bool is_hopeless = evidence.inside - evidence.inside_failed > 2 + evidence.inside / 16;
    return !is_hopeless && (evidence.inside + evidence.inside_hidden < fewest || !holds());
  });
  return holds() ? std::optional(evidence) : std::nullopt;
}

void TestOutside(ExperimentLog& log, const Rule& rule, Explanation::Evidence& evidence) {
  if (ConditionsIn(rule) == 0) return;
  RunFreshCases(log, Cat("!(", log.Text(rule), ")"), log.trials().mix(), [&](const Result& result) {
    const bool passed = log.IsCure(result.outcome);
    evidence.outside += passed || result.outcome == TrialOutcome::kBug ? 1 : 0;
    evidence.outside_passed += passed ? 1 : 0;
    return true;
  });
}

std::string DescribeRange(const Table& table, size_t first_row) {
  std::vector<std::string> parts;
  for (const char* name : {"rank", "h", "w", "image_h", "image_w", "channels"}) {
    const auto term = std::ranges::find_if(
        table.terms(), [&](const Term& each) { return each.expression.text() == name; });
    std::set<int64_t> values;
    for (size_t row = first_row; row < table.rows() && term != table.terms().end(); ++row) {
      const double value = table.Row(row)[term - table.terms().begin()];
      if (!std::isnan(value)) values.insert(static_cast<int64_t>(value));
    }
    if (values.empty()) continue;
    parts.push_back(Cat(name, " ", WithCommas(*values.begin()),
                        values.size() == 1 ? "" : Cat(" to ", WithCommas(*values.rbegin()))));
  }
  return Join(parts);
}

}  // namespace tilefuzz
