#include "triage/explain/learner.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <set>

#include "triage/explain/clauses.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostBranches = 6;
constexpr size_t kMostClauses = 8;
constexpr size_t kBeamWidth = 4;
constexpr double kMostWeightOfUnbiased = 6;
// What a simple clause must gain however few rows there are.
constexpr double kLeastPrice = 0.5;
// Past about half a second of search, no fresh start is tried. It is counted in rows so that the
// rule does not depend on the machine.
constexpr int64_t kMostRowsCounted = 12'000'000'000;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The weights of some rows.
struct Tally {
  double failed = 0;
  double passed = 0;

  double gain() const { return failed - passed; }
};

// Rows among which a clause is to choose, ready to be counted.
struct Context {
  RowSet failed;
  RowSet failed_unbiased;
  RowSet passed;
  RowSet passed_unbiased;
};

Conjunction Without(Conjunction branch, const std::optional<Clause>& clause) {
  if (clause) std::erase(branch, *clause);
  return branch;
}

Rule WithoutBranch(Rule rule, size_t branch) {
  rule.erase(rule.begin() + static_cast<int>(branch));
  return rule;
}

class Learner {
 public:
  Learner(Table& table, std::span<const Candidate> candidates, const Weights& weights)
      : table_(table), candidates_(candidates), weight_of_pass_(weights.pass) {
    // Most rows were aimed at the rule so far. The others show what it misses, and so count more.
    const double failed = table.failed().Count();
    const double unbiased = table.failed().CountShared(table.unbiased());
    extra_for_unbiased_ = std::min(kMostWeightOfUnbiased, failed / (2 * unbiased + 1));
    price_ = kLeastPrice + weights.clause * failed;
  }

  // A rule that starts loose may never split into pure branches, and one that starts strict may
  // never join them. So both are tried.
  Rule Fit(const Rule& previous) {
    Rule best = Extend(Polish(previous.empty() ? Rule{{}} : previous), 1);
    for (const double strictness : {1, 4}) {
      if (is_tired()) break;
      KeepBetter(best,
                 Extend(Polish({Grow({}, RowSet(table_.rows(), true), kBeamWidth, strictness)}),
                        strictness));
    }
    for (size_t b = 0; b < best.size() && best.size() > 1 && !is_tired(); ++b) {
      KeepBetter(best, Polish(WithNewBranch(WithoutBranch(best, b), 1)));
    }
    std::ranges::stable_partition(
        best, [&](const Conjunction& branch) { return table_.Where(branch).Has(0); });
    return best;
  }

  Rule Rounded(Rule rule) {
    std::set<Clause> clauses;
    for (const Conjunction& branch : rule) clauses.insert(branch.begin(), branch.end());
    for (const Clause& clause : clauses) {
      for (const Clause& rounder : RounderThresholds(clause)) {
        Rule moved = rule;
        for (Conjunction& branch : moved) std::ranges::replace(branch, clause, rounder);
        if (Merit(moved) < Merit(rule) - price_ / 2) continue;
        rule = std::move(moved);
        break;
      }
    }
    return rule;
  }

 private:
  bool is_tired() const { return rows_counted_ > kMostRowsCounted; }

  Context ContextOf(const RowSet& rows) const {
    const RowSet failed = rows & table_.failed();
    return {failed, failed & table_.unbiased(), rows - failed, (rows - failed) & table_.unbiased()};
  }

  double CompareEffects(const RowSet& rows, const RowSet& all, const RowSet& unbiased) const {
    const int count = rows.CountShared(all);
    return count == 0 ? 0 : count + extra_for_unbiased_ * rows.CountShared(unbiased);
  }

  Tally Count(const Context& context, const RowSet& rows) const {
    return {CompareEffects(rows, context.failed, context.failed_unbiased),
            weight_of_pass_ * CompareEffects(rows, context.passed, context.passed_unbiased)};
  }

  double Merit(const Rule& rule) {
    const RowSet inside = table_.Where(rule);
    if (!inside.Has(0)) return -kInfinity;
    return Count(ContextOf(inside), inside).gain() - price_ * CostOf(rule, table_.terms());
  }

  bool KeepBetter(Rule& best, Rule other) {
    if (Merit(other) <= Merit(best) + 1e-9) return false;
    best = std::move(other);
    return true;
  }

  // Moves a threshold to where it best separates the rows of the context.
  Clause Tuned(const Clause& clause, const RowSet& context) const {
    if (!clause.is_threshold()) return clause;
    std::map<double, double> gains;
    for (const size_t row : context.List()) {
      const double value = LeftSide(clause, table_.Row(row));
      const double weight =
          row == 0 ? 1e9 : 1 + (table_.unbiased().Has(row) ? extra_for_unbiased_ : 0);
      if (std::isfinite(value))
        gains[value] += table_.failed().Has(row) ? weight : -weight * weight_of_pass_;
    }
    const bool keeps_low = (clause.relation <= Relation::kLessOrEqual) != clause.negated;
    Clause tuned = clause;
    double best = -kInfinity;
    double low_gain = 0;
    for (auto below = gains.begin(); below != gains.end() && std::next(below) != gains.end();
         ++below) {
      low_gain += keeps_low ? below->second : -below->second;
      if (low_gain <= best) continue;
      best = low_gain;
      tuned = ThresholdBetween(clause, below->first, std::next(below)->first,
                               table_.terms()[clause.term]);
    }
    return tuned;
  }

  // The few candidates that score best on the context, which keep row 0 if that is in it.
  template <typename Score>
  std::vector<Clause> BestClauses(const RowSet& rows, size_t count, Score score) {
    rows_counted_ += static_cast<int64_t>(candidates_.size() * table_.rows());
    const Context context = ContextOf(rows);
    std::multimap<double, const Candidate*, std::greater<>> best;
    const auto loses = [&](double value) {
      return best.size() == count && value <= best.rbegin()->first;
    };
    for (const Candidate& candidate : candidates_) {
      if (rows.Has(0) && !candidate.rows.Has(0)) continue;
      // Most would lose even if they admitted no passing row.
      const double failed = CompareEffects(candidate.rows, context.failed, context.failed_unbiased);
      if (failed == 0 || loses(score({failed, 0}, candidate))) continue;
      const double passed = CompareEffects(candidate.rows, context.passed, context.passed_unbiased);
      const double value = score({failed, weight_of_pass_ * passed}, candidate);
      if (loses(value)) continue;
      best.emplace(value, &candidate);
      if (best.size() > count) best.erase(std::prev(best.end()));
    }
    std::vector<Clause> clauses;
    for (const auto& [value, candidate] : best) clauses.push_back(Tuned(candidate->clause, rows));
    return clauses;
  }

  // Polishing asks about the same rows again and again.
  const std::vector<Clause>& MostGainful(const RowSet& rows) {
    const auto [entry, is_new] = most_gainful_.try_emplace(rows);
    const auto score = [&](const Tally& t, const Candidate& c) {
      return t.gain() - price_ * c.cost;
    };
    if (is_new) entry->second = BestClauses(rows, 3, score);
    return entry->second;
  }

  // A beam search for the branch that gains most among `open`. It follows the information that a
  // clause gives, since the first clauses of a good branch may gain nothing by themselves.
  Conjunction Grow(const Conjunction& start, const RowSet& open, size_t width, double strictness) {
    const Context context = ContextOf(open);
    const Tally all = Count(context, table_.Where(start));
    const auto purity = [&](const Tally& t) {
      return std::log((t.failed + 0.1) / (t.failed + strictness * t.passed + 0.2));
    };
    const auto promise = [&](const Tally& t) { return t.failed * (purity(t) - purity(all)); };
    Conjunction best = start;
    double best_merit = -kInfinity;
    for (std::vector<Conjunction> beam = {start}; !beam.empty();) {
      std::map<double, Conjunction, std::greater<>> longer;
      for (const Conjunction& branch : beam) {
        const RowSet rows = table_.Where(branch) & open;
        const Tally tally = Count(context, rows);
        const double merit =
            tally.failed - strictness * tally.passed - price_ * CostOf({branch}, table_.terms());
        if (merit > best_merit) std::tie(best, best_merit) = std::pair(branch, merit);
        if (tally.passed == 0 || tally.failed <= best_merit || branch.size() >= kMostClauses)
          continue;
        const auto score = [&](const Tally& t, const Candidate& candidate) {
          return t.passed < tally.passed && t.failed > 0 ? promise(t) - price_ * candidate.cost
                                                         : -kInfinity;
        };
        for (const Clause& clause : BestClauses(rows, width, score)) {
          Conjunction next = branch;
          next.push_back(clause);
          const Tally t = Count(context, table_.Where(next));
          if (t.passed < tally.passed)
            longer.emplace(promise(t) - price_ * CostOf({next}, table_.terms()), next);
        }
      }
      beam.clear();
      for (auto& [value, branch] : longer) {
        if (beam.size() < width) beam.push_back(std::move(branch));
      }
    }
    return best;
  }

  // Drops `old` from the chosen branches, or replaces it, or with no `old` adds a clause to them.
  bool Revise(Rule& rule, const std::vector<size_t>& chosen, const std::optional<Clause>& old) {
    Rule dropped = rule;
    RowSet context(table_.rows(), false);
    for (const size_t b : chosen) context |= table_.Where(dropped[b] = Without(rule[b], old));
    for (size_t b = 0; b < rule.size(); ++b) {
      if (std::ranges::count(chosen, b) == 0) context -= table_.Where(rule[b]);
    }
    const auto with = [&](const Clause& clause) {
      Rule revised = dropped;
      for (const size_t b : chosen) {
        revised[b] = Without(revised[b], clause);
        if (revised[b].size() < kMostClauses) revised[b].push_back(clause);
      }
      return revised;
    };
    // New rows may only have narrowed the gap in which a threshold lies, which changes no merit.
    if (Rule tuned = old ? with(Tuned(*old, context)) : rule; Merit(tuned) >= Merit(rule)) {
      rule = std::move(tuned);
    }
    bool improved = KeepBetter(rule, dropped);
    if ((context - table_.failed()).Count() == 0) return improved;
    std::vector<Clause> clauses = MostGainful(context);
    for (const Conjunction& branch : dropped)
      clauses.insert(clauses.end(), branch.begin(), branch.end());
    for (const Clause& clause : clauses) improved |= KeepBetter(rule, with(clause));
    return improved;
  }

  bool ReviseBranch(Rule& rule, size_t b) {
    bool improved = false;
    for (const Clause& clause : Conjunction(rule[b])) {
      std::vector<size_t> sharing;
      for (size_t other = 0; other < rule.size(); ++other) {
        if (std::ranges::count(rule[other], clause) > 0) sharing.push_back(other);
      }
      if (sharing.size() > 1 && sharing[0] == b) improved |= Revise(rule, sharing, clause);
      if (std::ranges::count(rule[b], clause) > 0) improved |= Revise(rule, {b}, clause);
    }
    return Revise(rule, {b}, std::nullopt) || improved;
  }

  // Changes one clause or branch at a time for as long as that helps.
  Rule Polish(Rule rule) {
    for (bool improved = true; improved;) {
      improved = false;
      std::vector<size_t> all;
      for (size_t b = 0; b < rule.size(); ++b) {
        if (KeepBetter(rule, WithoutBranch(rule, b))) return Polish(std::move(rule));
        improved |= ReviseBranch(rule, b);
        all.push_back(b);
      }
      if (all.size() > 1) improved |= Revise(rule, all, std::nullopt);
    }
    return rule;
  }

  // A branch for failures that are left out: a new one, or a sibling of those there are.
  Rule WithNewBranch(const Rule& rule, double strictness) {
    const RowSet open = RowSet(table_.rows(), true) - table_.Where(rule);
    if (open.CountShared(table_.failed()) == 0) return rule;
    std::vector<Rule> longer;
    const auto grow = [&](const Conjunction& start, size_t width) {
      longer.emplace_back(rule).push_back(Grow(start, open, width, strictness));
    };
    const Conjunction shared = SharedClauses(rule);
    grow({}, kBeamWidth / 2);
    if (!shared.empty()) grow(shared, kBeamWidth / 2);
    for (const Clause& clause : rule.back()) {
      if (rule.size() == 1 || std::ranges::count(shared, clause) == 0)
        grow(Without(rule.back(), clause), 1);
    }
    return std::ranges::max(longer, {}, [&](const Rule& each) { return Merit(each); });
  }

  Rule Extend(Rule rule, double strictness) {
    for (size_t tries = 0; tries < kMostBranches && rule.size() < kMostBranches; ++tries) {
      if (!KeepBetter(rule, Polish(WithNewBranch(rule, strictness)))) break;
    }
    return rule;
  }

  Table& table_;
  std::span<const Candidate> candidates_;
  std::map<RowSet, std::vector<Clause>> most_gainful_;
  int64_t rows_counted_ = 0;
  double weight_of_pass_;
  double extra_for_unbiased_ = 0;
  double price_ = 0;  // Of a clause of cost 1.
};

}  // namespace

Rule FitRule(Table& table, const Rule& previous, const Weights& weights) {
  return Learner(table, CandidateClauses(table), weights).Fit(previous);
}

std::vector<Rule> FitRoundRules(Table& table, Rule previous, std::span<const Weights> weights) {
  const std::vector<Candidate> candidates = CandidateClauses(table);
  std::vector<Rule> rules;
  for (const Weights& each : weights) {
    Learner learner(table, candidates, each);
    previous = learner.Fit(previous);
    rules.push_back(learner.Rounded(previous));
  }
  return rules;
}

}  // namespace tilefuzz
