#include "sweeps/explain_learner.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "sweeps/explain_clauses.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostBranches = 5;
constexpr size_t kMostClauses = 7;
constexpr size_t kBeamWidth = 4;
// A passing case inside the rule misleads more than a failing one outside it.
constexpr double kWeightOfPass = 2.5;
constexpr double kMostWeightOfUnbiased = 8;
// What a plain clause must gain, in failing rows: this many, and this share of them all.
constexpr double kLeastPrice = 0.5;
constexpr double kPriceShare = 0.005;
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
};

Conjunction Without(Conjunction branch, const std::optional<Clause>& clause) {
  if (clause) std::erase(branch, *clause);
  return branch;
}

class Learner {
 public:
  explicit Learner(Table& table) : table_(table), candidates_(CandidateClauses(table)) {
    // Most rows were aimed at the rule so far. The others show what it misses, and so count more.
    const double failed = table.failed().Count();
    const double unbiased = table.failed().CountShared(table.unbiased());
    extra_for_unbiased_ = std::min(kMostWeightOfUnbiased, failed / (2 * unbiased + 1));
    price_ = kLeastPrice + kPriceShare * failed;
  }

  // A rule that starts loose may never split into pure branches, and one that starts strict may
  // never join them. So both are tried.
  Rule Fit(const Rule& previous) {
    Rule best = Extend(Polish(previous.empty() ? Rule{{}} : previous), 1);
    for (const double strictness : {1, 5}) {
      KeepBetter(best,
                 Extend(Polish({Grow({}, RowSet(table_.rows(), true), kBeamWidth, strictness)}),
                        strictness));
    }
    std::ranges::stable_partition(
        best, [&](const Conjunction& branch) { return table_.Where(branch).Has(0); });
    return best;
  }

 private:
  Context ContextOf(const RowSet& rows) const {
    const RowSet failed = rows & table_.failed();
    return {failed, failed & table_.unbiased(), rows - failed};
  }

  Tally Count(const Context& context, const RowSet& rows) const {
    const int failed = rows.CountShared(context.failed);
    if (failed == 0) return {0, kWeightOfPass * rows.CountShared(context.passed)};
    return {failed + extra_for_unbiased_ * rows.CountShared(context.failed_unbiased),
            kWeightOfPass * rows.CountShared(context.passed)};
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

  // Moves a threshold to where it parts the context best.
  Clause Tuned(const Clause& clause, const RowSet& context) const {
    if (!clause.is_threshold()) return clause;
    std::map<double, double> gains;
    for (const size_t row : context.List()) {
      const double value = LeftSide(clause, table_.Row(row));
      const double failed =
          row == 0 ? 1e9 : 1 + (table_.unbiased().Has(row) ? extra_for_unbiased_ : 0);
      if (std::isfinite(value)) gains[value] += table_.failed().Has(row) ? failed : -kWeightOfPass;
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
  std::vector<Clause> BestClauses(const RowSet& rows, size_t count, Score score) const {
    const Context context = ContextOf(rows);
    std::multimap<double, const Candidate*, std::greater<>> best;
    for (const Candidate& candidate : candidates_) {
      if (rows.Has(0) && !candidate.rows.Has(0)) continue;
      const double value = score(Count(context, candidate.rows), candidate);
      if (best.size() == count && value <= best.rbegin()->first) continue;
      best.emplace(value, &candidate);
      if (best.size() > count) best.erase(std::prev(best.end()));
    }
    std::vector<Clause> clauses;
    for (const auto& [value, candidate] : best) clauses.push_back(Tuned(candidate->clause, rows));
    return clauses;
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
    const auto score = [&](const Tally& t, const Candidate& c) {
      return t.gain() - price_ * c.cost;
    };
    std::vector<Clause> clauses = BestClauses(context, 3, score);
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
        Rule fewer = rule;
        fewer.erase(fewer.begin() + static_cast<int>(b));
        if (KeepBetter(rule, std::move(fewer))) return Polish(std::move(rule));
        improved |= ReviseBranch(rule, b);
        all.push_back(b);
      }
      if (all.size() > 1) improved |= Revise(rule, all, std::nullopt);
    }
    return rule;
  }

  // Adds branches for the failures that are left out: new ones, or siblings of those there are.
  Rule Extend(Rule rule, double strictness) {
    while (rule.size() < kMostBranches) {
      const RowSet open = RowSet(table_.rows(), true) - table_.Where(rule);
      if (open.CountShared(table_.failed()) == 0) break;
      std::vector<Conjunction> branches = {Grow({}, open, kBeamWidth - 1, strictness)};
      for (const Clause& clause : rule.back()) {
        branches.push_back(Grow(Without(rule.back(), clause), open, 1, strictness));
      }
      const auto with = [&](const Conjunction& branch) {
        Rule longer = rule;
        longer.push_back(branch);
        return longer;
      };
      const Conjunction best = std::ranges::max(
          branches, {}, [&](const Conjunction& branch) { return Merit(with(branch)); });
      const size_t before = rule.size();
      if (!KeepBetter(rule, Polish(with(best))) || rule.size() < before) break;
    }
    return rule;
  }

  Table& table_;
  std::vector<Candidate> candidates_;
  double extra_for_unbiased_ = 0;
  double price_ = 0;  // Of a clause of cost 1.
};

}  // namespace

Rule FitRule(Table& table, const Rule& previous) { return Learner(table).Fit(previous); }

}  // namespace tilefuzz
