#include "triage/explain/learner.h"

#include <algorithm>
#include <limits>
#include <set>

#include "triage/explain/clauses.h"
#include "triage/explanation.h"

namespace tilefuzz {
namespace {

constexpr int kSweeps = 2;
constexpr size_t kRulesToExtend = 3;
constexpr size_t kClausesPerPlace = 3;
// Edited cases lie close together, and so say less about the op's other calls than drawn ones do.
constexpr double kWeightOfEdited = 0.5;
// What a plain clause must gain: some rows, and a share of the failing ones.
constexpr double kLeastPrice = 0.45;
constexpr double kPricePerFailure = 0.005;
constexpr double kNoScore = -std::numeric_limits<double>::infinity();

// The weights of the rows that a rule holds for.
struct Coverage {
  double failed = 0;
  double passed = 0;
};

// A rule, with the branches to which one more clause is to be added.
struct Place {
  Rule rule;
  size_t first = 0;
  size_t end = 0;
};

// Keeps the items with the highest scores.
template <typename T>
class Best {
 public:
  explicit Best(size_t count) : count_(count) {}

  bool WouldTake(double score) const {
    return score > kNoScore && (items_.size() < count_ || score > items_.rbegin()->first);
  }
  void Offer(double score, const T& item) {
    if (!WouldTake(score)) return;
    items_.emplace(score, item);
    if (items_.size() > count_) items_.erase(std::prev(items_.end()));
  }
  void AppendTo(std::vector<T>& list) const {
    for (const auto& [score, item] : items_) list.push_back(item);
  }

 private:
  size_t count_;
  std::multimap<double, T, std::greater<>> items_;
};

// In one order, and without a branch that only narrows another.
Rule Normalised(Rule rule) {
  for (Conjunction& branch : rule) {
    std::ranges::sort(branch);
    branch.erase(std::unique(branch.begin(), branch.end()), branch.end());
  }
  std::ranges::sort(rule, {}, [](const Conjunction& x) { return std::pair(x.size(), x); });
  Rule kept;
  for (const Conjunction& branch : rule) {
    const auto is_wider = [&](const Conjunction& x) { return std::ranges::includes(branch, x); };
    if (std::ranges::none_of(kept, is_wider)) kept.push_back(branch);
  }
  return kept;
}

// On all branches, on one, or on a new branch that shares some clauses of another.
std::vector<Place> PlacesIn(const Rule& rule) {
  std::vector<Place> places = {{rule, 0, rule.size()}};
  std::set<Conjunction> starts;
  for (size_t b = 0; b < rule.size(); ++b) {
    if (rule.size() > 1) places.push_back({rule, b, b + 1});
    for (unsigned subset = 0; subset + 1 < 1U << rule[b].size(); ++subset) {
      Conjunction start;
      for (size_t i = 0; i < rule[b].size(); ++i) {
        if ((subset >> i & 1U) != 0) start.push_back(rule[b][i]);
      }
      starts.insert(start);
    }
  }
  for (const Conjunction& start : starts) {
    Rule wider = rule;
    wider.push_back(start);
    if (ConditionsIn(wider) < kMostConditions) places.push_back({wider, rule.size(), wider.size()});
  }
  return places;
}

// Without one clause, or without one branch.
std::vector<Rule> ShorterRules(const Rule& rule) {
  std::vector<Rule> shorter;
  for (const Conjunction& branch : rule) {
    if (rule.size() > 1) std::erase(shorter.emplace_back(rule), branch);
    for (const Clause& clause : branch) {
      for (Conjunction& each : shorter.emplace_back(rule)) std::erase(each, clause);
    }
  }
  return shorter;
}

// A beam search over rules of each length.
class Learner {
 public:
  Learner(Table& table, double weight_of_pass)
      : table_(table),
        candidates_(CandidateClauses(table)),
        weight_of_pass_(weight_of_pass),
        all_(CoverageOf(RowSet(table.rows(), true))),
        price_(kLeastPrice + kPricePerFailure * all_.failed) {}

  Rule Fit(const Rule& previous) {
    Add({{}});
    Add(previous);
    Extend({{}});
    for (const Rule& shorter : ShorterRules(previous)) Extend(Add(shorter));
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (int length = 1; length < kMostConditions; ++length) {
        for (const Rule& rule : RulesToExtend(length)) Extend(rule);
      }
      // Replaces one clause at a time, for as long as that helps.
      for (Rule rule; rule != best_;) {
        rule = best_;
        Extend(rule);
        for (const Rule& shorter : ShorterRules(rule)) Extend(Add(shorter));
      }
    }
    std::ranges::stable_partition(best_, [&](const auto& x) { return table_.Where(x).Has(0); });
    return best_;
  }

 private:
  struct Tried {
    double merit = kNoScore;
    double promise = kNoScore;
    int length = 0;
    bool is_extended = false;
  };

  double Weigh(const RowSet& rows) const {
    return kWeightOfEdited * rows.Count() +
           (1 - kWeightOfEdited) * rows.CountShared(table_.drawn());
  }
  Coverage CoverageOf(const RowSet& rows) const {
    return {Weigh(rows & table_.failed()), Weigh(rows - table_.failed())};
  }
  double Gain(const Coverage& part) const { return part.failed - weight_of_pass_ * part.passed; }

  // How much the part tells of where the failures in the whole lie. The first clauses of a good
  // rule tell much, though they may gain nothing by themselves.
  static double Information(const Coverage& part, const Coverage& whole) {
    const auto share = [](const Coverage& x) {
      return (x.failed + 0.1) / (x.failed + x.passed + 0.2);
    };
    return part.failed * std::log(share(part) / share(whole));
  }

  const Rule& Add(const Rule& given) {
    const auto [entry, is_new] = tried_.try_emplace(Normalised(given));
    auto& [rule, tried] = *entry;
    if (!is_new) return rule;
    tried.length = ConditionsIn(rule);
    const RowSet inside = table_.Where(rule);
    if (!inside.Has(0) || tried.length > kMostConditions) return rule;
    for (const Conjunction& branch : rule) {
      for (const Clause& clause : branch) {
        if (!LeavesOutAPass(table_, table_.Where(clause))) return rule;
      }
    }
    const Coverage coverage = CoverageOf(inside);
    const double price = price_ * CostOf(rule, table_.terms());
    tried.merit = Gain(coverage) - price;
    tried.promise = Information(coverage, all_) - price;
    if (best_.empty() || tried.merit > tried_.at(best_).merit + 1e-9) best_ = rule;
    return rule;
  }

  std::vector<Rule> RulesToExtend(int length) const {
    Best<Rule> by_merit(kRulesToExtend);
    Best<Rule> by_promise(kRulesToExtend);
    for (const auto& [rule, tried] : tried_) {
      if (tried.length != length || tried.is_extended) continue;
      by_merit.Offer(tried.merit, rule);
      by_promise.Offer(tried.promise, rule);
    }
    std::vector<Rule> rules;
    by_merit.AppendTo(rules);
    by_promise.AppendTo(rules);
    return rules;
  }

  void Extend(const Rule& rule) {
    Tried& tried = tried_.at(rule);
    if (std::exchange(tried.is_extended, true) || tried.length >= kMostConditions) return;
    for (const Place& place : PlacesIn(rule)) {
      RowSet open(table_.rows(), false);
      RowSet settled = open;
      for (size_t b = 0; b < place.rule.size(); ++b) {
        (b >= place.first && b < place.end ? open : settled) |= table_.Where(place.rule[b]);
      }
      for (const Clause& clause : BestClauses(open - settled)) {
        Rule longer = place.rule;
        for (size_t b = place.first; b < place.end; ++b) longer[b].push_back(clause);
        Add(longer);
      }
    }
  }

  // Those that best tell these rows apart, and keep row 0 if that is among them.
  std::vector<Clause> BestClauses(const RowSet& rows) const {
    const RowSet failed = rows & table_.failed();
    const RowSet passed = rows - failed;
    const RowSet failed_drawn = failed & table_.drawn();
    const RowSet passed_drawn = passed & table_.drawn();
    const auto weigh = [&](const Candidate& candidate, const RowSet& all, const RowSet& drawn) {
      return kWeightOfEdited * candidate.rows.CountShared(all) +
             (1 - kWeightOfEdited) * candidate.rows.CountShared(drawn);
    };
    const Coverage whole = CoverageOf(rows);
    if (whole.failed == 0 || whole.passed == 0) return {};
    const double most_information = Information({whole.failed, 0}, whole) / whole.failed;
    Best<Clause> by_gain(kClausesPerPlace);
    Best<Clause> by_information(kClausesPerPlace);
    for (const Candidate& candidate : candidates_) {
      if (rows.Has(0) && !candidate.rows.Has(0)) continue;
      const double price = price_ * candidate.cost;
      Coverage part = {weigh(candidate, failed, failed_drawn)};
      // Most would lose even if they admitted no passing row.
      if (part.failed == 0 || (!by_gain.WouldTake(part.failed - price) &&
                               !by_information.WouldTake(part.failed * most_information - price)))
        continue;
      part.passed = weigh(candidate, passed, passed_drawn);
      if (part.passed == whole.passed) continue;
      by_gain.Offer(Gain(part) - price, candidate.clause);
      by_information.Offer(Information(part, whole) - price, candidate.clause);
    }
    std::vector<Clause> clauses;
    by_gain.AppendTo(clauses);
    for (Clause& clause : clauses) clause = Tuned(clause, rows);
    by_information.AppendTo(clauses);
    return clauses;
  }

  // Moves a threshold to where it best separates the rows.
  Clause Tuned(const Clause& clause, const RowSet& rows) const {
    if (!clause.is_threshold()) return clause;
    std::map<double, double> gains;
    for (const size_t row : rows.List()) {
      const double value = LeftSide(clause, table_.Row(row));
      const double weight = row == 0 ? 1e9 : table_.drawn().Has(row) ? 1 : kWeightOfEdited;
      if (std::isfinite(value))
        gains[value] += table_.failed().Has(row) ? weight : -weight * weight_of_pass_;
    }
    const bool keeps_low = (clause.relation <= Relation::kLessOrEqual) != clause.negated;
    Clause tuned = clause;
    double best = kNoScore;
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

  Table& table_;
  std::vector<Candidate> candidates_;
  double weight_of_pass_;
  Coverage all_;
  double price_;  // Of a clause of cost 1.
  std::map<Rule, Tried> tried_;
  Rule best_;
};

}  // namespace

Rule FitRule(Table& table, const Rule& previous, double weight_of_pass) {
  return Learner(table, weight_of_pass).Fit(previous);
}

}  // namespace tilefuzz
