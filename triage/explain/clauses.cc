#include "triage/explain/clauses.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <set>

#include "core/tensor/tile.h"

namespace tilefuzz {
namespace {

constexpr std::array kModuli = {2, 16, 32};
constexpr std::array kModuliOfBytes = {16, 32, 64};
constexpr std::array kModuliOfSides = {2,  3,  4,  5,  6,  7,  8,  9,  10,  11, 12,
                                       13, 16, 20, 24, 32, 48, 64, 96, 128, 256};
constexpr int kQuantiles = 6;
constexpr int kMostWordsToName = 3;
// Relations between terms that are both obscure usually fit only by chance.
constexpr double kMostCostOfPair = 2.86;
constexpr double kMostCostOfDivision = 2.56;

// How often each left side occurs in some rows.
using Histogram = std::map<double, int>;

std::vector<double> Commonest(const Histogram& histogram, size_t count) {
  std::vector<std::pair<double, int>> entries(histogram.begin(), histogram.end());
  std::ranges::stable_sort(entries, std::greater(), &std::pair<double, int>::second);
  std::vector<double> values;
  for (size_t i = 0; i < std::min(count, entries.size()); ++i) values.push_back(entries[i].first);
  return values;
}

Histogram Residues(const Histogram& histogram, int modulus) {
  Histogram residues;
  for (const auto& [value, count] : histogram) residues[std::fmod(value, modulus)] += count;
  return residues;
}

// The modulus under which the values crowd into one residue the most, if that is unlikely to be
// chance.
std::optional<int> SignificantModulus(const Histogram& histogram) {
  constexpr int kLargestModulus = 130;
  constexpr int kFewestValues = 4;
  const auto values = static_cast<double>(histogram.size());
  std::optional<int> telling;
  double most_surprise = 8;
  for (int modulus = 2; modulus <= kLargestModulus; ++modulus) {
    std::array<int, kLargestModulus> counts = {};
    for (const auto& [value, count] : histogram)
      ++counts[std::abs(static_cast<int64_t>(value) % modulus)];
    const double crowd = std::ranges::max(counts);
    const double by_chance = values / modulus;
    const double surprise =
        crowd * std::log(crowd / by_chance) - (crowd - by_chance) - std::log(modulus);
    if (crowd >= kFewestValues && surprise > most_surprise)
      std::tie(telling, most_surprise) = std::pair(modulus, surprise);
  }
  return telling;
}

// The number from `low` to `high` with the most trailing zeros: in binary, or if that gives few, in
// decimal. Of several powers of two, it is the middle one.
int64_t Roundest(int64_t low, int64_t high) {
  if (low <= 0) return std::min<int64_t>(high, 0);
  const int first = std::bit_width(static_cast<uint64_t>(low - 1));
  const int last = std::bit_width(static_cast<uint64_t>(high)) - 1;
  if (first <= last) return int64_t{1} << (first + last + 1) / 2;
  for (int64_t unit = int64_t{1} << last; unit > 128; unit /= 2) {
    if (RoundDown(high, unit) >= low) return RoundDown(high, unit);
  }
  for (const int64_t unit : {128, 1000, 64, 32, 100, 16, 8, 10, 4, 2}) {
    if (RoundDown(high, unit) >= low) return RoundDown(high, unit);
  }
  return low;
}

class Collector {
 public:
  explicit Collector(Table& table) : table_(table), terms_(table.terms()) {}

  std::vector<Candidate> Collect() {
    std::set<std::vector<double>> columns;
    std::vector<int> comparable;
    for (int term = 0; term < std::ssize(terms_); ++term) {
      // Terms come cheapest first, so `w` is kept and `out.w` dropped where they are always equal.
      if (!Survey(term, columns)) continue;
      if (terms_[term].kind() == ValueKind::kCondition) {
        Offer({term, Relation::kEqual, 1});
        // The opposite of a comparison is a term of its own, since `!(a != b)` is hard to read.
        if (!terms_[term].is_comparison()) Offer({term, Relation::kEqual, 0});
      } else if (terms_[term].kind() == ValueKind::kWord) {
        OfferWords(term);
      } else {
        if (!terms_[term].only_in_relations) OfferNumbers(term);
        if (terms_[term].unit == Unit::kNone) continue;
        for (const int other : comparable) OfferRelations(other, term);
        comparable.push_back(term);
      }
    }
    std::vector<Candidate> candidates;
    candidates.reserve(cheapest_.size());
    for (const auto& [rows, clause] : cheapest_) {
      candidates.push_back({clause, CostOf(clause, terms_), rows});
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::cost);
    return candidates;
  }

 private:
  // Returns false if the term tells no rows apart, or none that an earlier term does not.
  bool Survey(int term, std::set<std::vector<double>>& columns) {
    failing_.clear();
    passing_.clear();
    is_ever_missing_ = false;
    std::vector<double> column;
    for (size_t row = 0; row < table_.rows(); ++row) {
      const double value = table_.Row(row)[term];
      const bool is_missing = std::isnan(value);
      is_ever_missing_ |= is_missing;
      column.push_back(is_missing ? -0.5 : value);
      if (!is_missing) ++(table_.failed().Has(row) ? failing_ : passing_)[value];
    }
    if (std::ranges::count(column, column[0]) == std::ssize(column)) return false;
    column.push_back(terms_[term].is_comparison() ? -1 : static_cast<double>(terms_[term].kind()));
    return columns.insert(std::move(column)).second;
  }

  void Offer(const Clause& clause) {
    const RowSet& rows = table_.Where(clause);
    if (rows.CountShared(table_.failed()) == 0 || !LeavesOutAPass(table_, rows)) return;
    Clause& cheapest = cheapest_.try_emplace(rows, clause).first->second;
    if (CostOf(clause, terms_) < CostOf(cheapest, terms_)) cheapest = clause;
  }

  void OfferAndNegate(Clause clause) {
    Offer(clause);
    clause.negated = true;
    if (is_ever_missing_) Offer(clause);
  }

  void OfferWords(int term) {
    const int words = static_cast<int>(terms_[term].expression.type().words.size());
    for (unsigned set = 1; set < 1U << words; ++set) {
      const int named = std::popcount(set);
      if (std::min(named, words - named) > kMostWordsToName) continue;
      const Clause clause = {term, Relation::kAmong, static_cast<double>(set)};
      // A later step of a chain has no `data`, and must not be left out for that.
      const bool is_data = terms_[term].expression.text().ends_with("data");
      if (!is_data || named <= 2) Offer(clause);
      if ((is_ever_missing_ || is_data) && named <= 2) {
        Offer({.term = term,
               .relation = Relation::kAmong,
               .constant = clause.constant,
               .negated = true});
      }
    }
  }

  void OfferNumbers(int term) {
    if (failing_.empty()) return;
    const Unit unit = terms_[term].unit;
    // A count of bytes or elements that has one large value only fits by chance.
    const auto can_name = [&](double value) {
      if (unit == Unit::kLength || unit == Unit::kDims || terms_[term].is_argument())
        return std::isfinite(value);
      return value == 0 || (terms_[term].kind() == ValueKind::kWhole && value > 0 && value <= 4 &&
                            terms_[term].feature != "largest_value");
    };
    std::vector<double> values = Commonest(failing_, 3);
    values.push_back(table_.Row(0)[term]);
    for (const double value : values) {
      if (can_name(value)) Offer({term, Relation::kEqual, value});
    }
    for (const double value : Commonest(passing_, 2)) {
      if (!can_name(value)) continue;
      // A padding of NaN looks missing here, yet it does differ from every number.
      Offer(terms_[term].kind() == ValueKind::kReal
                ? Clause{.term = term, .constant = value, .negated = true}
                : Clause{term, Relation::kNotEqual, value});
    }
    OfferThresholds({term}, failing_, passing_, kQuantiles);
    if (unit == Unit::kNone || unit == Unit::kDims || unit == Unit::kCores) return;
    for (const Histogram* histogram : {&failing_, &passing_}) {
      if (const std::optional<int> modulus = SignificantModulus(*histogram))
        OfferResidues(term, *modulus);
    }
    if (unit == Unit::kVolume) OfferResidues(term, kTileElements);
    const std::span<const int> others = unit == Unit::kBytes ? kModuliOfBytes : kModuli;
    for (const int modulus : terms_[term].is_side() ? kModuliOfSides : others) {
      if (modulus <= failing_.rbegin()->first || terms_[term].is_side())
        OfferResidues(term, modulus);
    }
  }

  // Just outside all failing values, after the first few of them, and at some quantiles.
  void OfferThresholds(const Clause& like, const Histogram& failing, const Histogram& passing,
                       int quantiles) {
    std::vector<double> all;
    for (const Histogram* histogram : {&failing, &passing}) {
      for (const auto& [value, count] : *histogram) all.push_back(value);
    }
    std::erase_if(all, [](double value) { return std::isinf(value); });
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    std::set<int64_t> cuts = {std::ranges::lower_bound(all, failing.begin()->first) - all.begin(),
                              std::ranges::upper_bound(all, failing.rbegin()->first) - all.begin()};
    for (int i = 1; i < quantiles; ++i) cuts.insert({i, std::ssize(all) * i / quantiles});
    for (const double usual : {16, 32, 64}) {
      if (quantiles > 0) cuts.insert(std::ranges::upper_bound(all, usual) - all.begin());
    }
    for (const int64_t cut : cuts) {
      for (const Relation side : {Relation::kLess, Relation::kGreater}) {
        if (cut < 1 || cut >= std::ssize(all)) break;
        Clause clause = like;
        clause.relation = side;
        OfferAndNegate(ThresholdBetween(clause, all[cut - 1], all[cut], terms_[like.term]));
      }
    }
  }

  void OfferResidues(int term, int modulus) {
    Clause clause = {.term = term, .modulus = modulus};
    if (terms_[term].is_side() && std::has_single_bit(static_cast<unsigned>(modulus))) {
      OfferAndNegate(clause);
    } else {
      Offer(clause);
    }
    clause.relation = Relation::kNotEqual;
    Offer(clause);
    const Histogram failing = Residues(failing_, modulus);
    const Histogram passing = Residues(passing_, modulus);
    const bool is_side = terms_[term].is_side();
    for (const double residue : Commonest(failing, is_side ? 3 : 1)) {
      Offer({term, Relation::kEqual, residue, modulus});
    }
    if (!is_side) return;
    for (const double residue : Commonest(passing, 2)) {
      Offer({term, Relation::kNotEqual, residue, modulus});
    }
    // Up to 16 modulo 32 is the first face of a tile, and up to 32 modulo 64 an odd tile.
    if (modulus == 16 || modulus == 32 || modulus == 64) {
      OfferThresholds(clause, failing, passing, 2);
    }
  }

  void OfferRelations(int term, int other) {
    const Term& a = terms_[term];
    const Term& b = terms_[other];
    if (a.unit != b.unit || a.cost + CostOfPairing(a, b) > kMostCostOfPair) return;
    for (const Relation relation :
         {Relation::kEqual, Relation::kNotEqual, Relation::kLess, Relation::kLessOrEqual,
          Relation::kGreater, Relation::kGreaterOrEqual}) {
      Offer({.term = term, .relation = relation, .other = other});
    }
    for (const Relation relation : {Relation::kEqual, Relation::kNotEqual}) {
      if (a.unit == Unit::kDims || a.unit == Unit::kLanes ||
          a.cost + CostOfPairing(a, b) > kMostCostOfDivision)
        break;
      Offer({.term = term, .relation = relation, .divisor = other});
      Offer({.term = other, .relation = relation, .divisor = term});
    }
  }

  Table& table_;
  std::span<const Term> terms_;
  std::map<RowSet, Clause> cheapest_;
  // Of the term last surveyed.
  Histogram failing_;
  Histogram passing_;
  bool is_ever_missing_ = false;
};

}  // namespace

bool LeavesOutAPass(const Table& table, const RowSet& rows) {
  const int inside =
      rows.Count() - rows.CountShared(table.failed()) - rows.CountShared(table.refused());
  return inside < static_cast<int>(table.rows()) - table.failed().Count() - table.refused().Count();
}

std::vector<Candidate> CandidateClauses(Table& table) { return Collector(table).Collect(); }

Clause ThresholdBetween(Clause like, double below, double above, const Term& term) {
  const bool keeps_low =
      like.relation == Relation::kLess || like.relation == Relation::kLessOrEqual;
  if (term.kind() == ValueKind::kReal) {
    like.constant = std::clamp(0.0, below, above);
  } else if (above <= 9 && above - below == 1) {
    like.constant = keeps_low ? above : below;  // `rank > 4` and `rank < 2`.
  } else {
    like.constant =
        static_cast<double>(Roundest(static_cast<int64_t>(below), static_cast<int64_t>(above)));
  }
  const bool is_above = like.constant == above || (keeps_low && like.constant > below);
  if (keeps_low) {
    like.relation = is_above ? Relation::kLess : Relation::kLessOrEqual;
  } else {
    like.relation = is_above ? Relation::kGreaterOrEqual : Relation::kGreater;
  }
  return like;
}

}  // namespace tilefuzz
