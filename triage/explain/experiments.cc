#include "triage/explain/experiments.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "core/tensor/tile.h"
#include "generators/edits/build_edits.h"
#include "generators/edits/one_change.h"
#include "generators/shrink/simpler.h"
#include "triage/explain/learner.h"
#include "triage/explain/mirrors.h"

namespace tilefuzz {
namespace {

constexpr double kWeightOfPass = 2;
// Among the cases seen, for a rule to be worth testing: the share inside it that may pass, and the
// share of failures that it may leave out. A narrower rule would suggest that those calls are safe.
constexpr double kTolerablePasses = 0.05;
constexpr double kTolerableMisses = 0.3;
constexpr int kBisectionsPerTerm = 2;
constexpr double kLeastThresholdToBisect = 8;
constexpr int kTriesPerVariation = 12;
constexpr int64_t kLargestDim = 5000;
constexpr int64_t kLargestHugeDim = int64_t{1} << 22;

// In percent of a round. Variations get the rest.
struct Shares {
  int any_call;
  int inside;
  int beside;
};
constexpr Shares kFirstRound = {70, 0, 0};
constexpr Shares kLaterRounds = {15, 30, 30};

// The value nearest to the number's own, on the way to `far`, at which the clause stops holding.
std::optional<int64_t> EdgeOf(const Expression& clause, const Case& c, const NumberField& number,
                              int64_t far) {
  const auto holds = [&](int64_t x) { return HoldsAtEnd(clause, Apply(c, SetNumber(number, x))); };
  if (holds(far)) return std::nullopt;
  for (int64_t inside = number.value; std::abs(far - inside) > 1;) {
    const int64_t middle = (far + inside) / 2;
    (holds(middle) ? inside : far) = middle;
  }
  return far;
}

}  // namespace

void Experiments::RunRound(int64_t cases) {
  const Shares shares = rounds_++ == 0 ? kFirstRound : kLaterRounds;
  const int64_t end = trials_.spent() + cases;
  trials_.Allow(cases / 2);
  BisectThresholds();
  const int64_t left = end - trials_.spent();
  trials_.Allow(left);
  log_.DrawWhere(log_.Text({{}}), left * shares.any_call / 100, trials_.mix());
  log_.DrawWhere(log_.Text(rule_), left * shares.inside / 100, std::nullopt);
  DrawBeside(left * shares.beside / 100);
  Vary(end - trials_.spent());
  rule_ = FitRule(table_, rule_, kWeightOfPass);
}

std::optional<Rule> Experiments::FitPreciseRule() {
  Rule rule = rule_;
  for (const double strictness : {1, 2, 4}) {
    rule = FitRule(table_, rule, strictness * kWeightOfPass);
    const RowSet inside = table_.Where(rule);
    const RowSet drawn = inside & table_.drawn();
    if (ShareOutside(inside, table_.failed()) > kTolerableMisses) break;
    if (ShareOutside(table_.failed(), drawn) <= kTolerablePasses) return rule;
  }
  return std::nullopt;
}

// Cases that miss a branch by one clause show whether that clause is needed, and is right. Those
// in a mirror image of it show whether the same mistake was made twice.
void Experiments::DrawBeside(int64_t cases) {
  Rule near;
  for (const Conjunction& branch : rule_) {
    for (const Clause& clause : branch) {
      Conjunction rest = branch;
      std::erase(rest, clause);
      if (std::ranges::count(near, rest) == 0) near.push_back(rest);
    }
  }
  const Rule mirrors = MirrorsOf(rule_, table_.terms());
  if (!mirrors.empty()) near.push_back(mirrors[rounds_ % mirrors.size()]);
  const int64_t count = std::ssize(near);
  for (int64_t i = 0; i < count; ++i) {
    log_.DrawWhere(Cat(log_.Text({near[i]}), " && !(", log_.Text(rule_), ")"),
                   (cases + (i + rounds_) % count) / count, trials_.mix());
  }
}

// Small cases are quick to run, and their thresholds are not blurred by their other dims.
Case Experiments::Pick(const RowSet& rows) {
  const std::vector<size_t> list = rows.List();
  if (list.empty()) return log_.CaseOf(0);
  const Case& a = log_.CaseOf(draw_.OneOf(list));
  const Case& b = log_.CaseOf(draw_.OneOf(list));
  return SizeOf(a) <= SizeOf(b) ? a : b;
}

int64_t Experiments::LargestDim(const Case& c) const {
  return c.shapes_only ? kLargestHugeDim : std::min(kLargestDim, trials_.max_elements());
}

// Tries both sides of a threshold in a failing case, and bisects if it is not where the rule has
// it.
void Experiments::BisectThreshold(const Expression& clause, const Case& c) {
  std::vector<NumberField> numbers = NumberFieldsOf(c);
  std::ranges::stable_partition(numbers, &NumberField::is_h_or_w);
  for (const NumberField& number : numbers) {
    for (const int64_t far : {number.least, number.value + LargestDim(c)}) {
      const std::optional<int64_t> edge = EdgeOf(clause, c, number, far);
      if (!edge) continue;
      const auto run = [&](int64_t x) { return log_.TryEdited(Apply(c, SetNumber(number, x))); };
      const bool is_upward = far > number.value;
      const int64_t last_inside = *edge + (is_upward ? -1 : 1);
      const int64_t beyond = is_upward ? 2 * *edge : std::max(far, *edge / 2);
      const TrialOutcome outside = run(*edge);
      if (outside == TrialOutcome::kUnknown) continue;
      if (outside == TrialOutcome::kBug) {
        if (log_.IsCure(run(beyond))) log_.Bisect(c, number, *edge, beyond);
      } else if (log_.IsCure(run(last_inside))) {
        log_.Bisect(c, number, number.value, last_inside);
      }
      return;
    }
  }
}

void Experiments::BisectThresholds() {
  for (const Conjunction& branch : rule_) {
    for (const Clause& clause : branch) {
      // Random cases settle a small threshold, and one that is not exact would move every round.
      if (!clause.is_threshold() || clause.modulus != 0 ||
          clause.constant < kLeastThresholdToBisect ||
          ++bisections_[clause.term] > kBisectionsPerTerm)
        continue;
      BisectThreshold(ParseCondition(TextOf(clause, table_.terms())).value(),
                      Pick(table_.Where(branch) & table_.failed()));
    }
  }
}

// Most of all around the failures that the rule misses, so that one such case becomes many.
void Experiments::Vary(int64_t cases) {
  const Expression rule = ParseCondition(log_.Text(rule_)).value();
  for (int64_t i = 0; i < kTriesPerVariation * cases && !trials_.done(); ++i) {
    const RowSet missed = table_.failed() - table_.Where(rule_);
    const bool is_missed = missed.Count() > 0 && draw_.Percent(30);
    Case c = Pick(is_missed ? missed : table_.failed());
    // Cases that differ in one thing only would share many others by chance.
    for (int64_t changes = draw_.LogBetween(1, 4); changes > 0; --changes) {
      Case varied = Apply(c, DrawOneChange(draw_, c, trials_.chip(), LargestDim(c)));
      if (trials_.IsWorthRunning(varied)) c = std::move(varied);
    }
    // Drawn cases test the inside of the rule better.
    if (!HoldsAtEnd(rule, c) || draw_.Percent(30)) log_.TryEdited(c);
  }
}

}  // namespace tilefuzz
