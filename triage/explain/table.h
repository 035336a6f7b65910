// What the experiments showed, as the learner sees it: a row for each case, a column for each term.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "triage/explain/rule.h"

namespace tilefuzz {

// Some of a table's rows, a bit each. Sets that are combined come from one state of the table.
class RowSet {
 public:
  RowSet() = default;
  RowSet(size_t rows, bool all);

  size_t rows() const { return rows_; }
  bool Has(size_t row) const { return (words_[row / 64] >> row % 64 & 1U) != 0; }
  void Append(bool has);

  RowSet& operator&=(const RowSet& other);
  RowSet& operator|=(const RowSet& other);
  RowSet& operator-=(const RowSet& other);
  friend RowSet operator&(RowSet a, const RowSet& b) { return a &= b; }
  friend RowSet operator-(RowSet a, const RowSet& b) { return a -= b; }
  friend auto operator<=>(const RowSet&, const RowSet&) = default;

  int CountShared(const RowSet& other) const;
  int Count() const { return CountShared(*this); }
  std::vector<size_t> List() const;

 private:
  std::vector<uint64_t> words_;
  size_t rows_ = 0;
};

// Of the rows in `of`, the share that is not in `set`. 0 if there are none.
double ShareOutside(const RowSet& set, const RowSet& of);

enum class RowOutcome : uint8_t { kFailed, kPassed, kRefused };

// Row 0 is the case that is being explained.
class Table {
 public:
  explicit Table(std::vector<Term> terms) : terms_(std::move(terms)) {}

  // `is_drawn`: it came from the generator, and is no edit of another row.
  void Add(const StepView& step, RowOutcome outcome, bool is_drawn);

  std::span<const Term> terms() const { return terms_; }
  size_t rows() const { return failed_.rows(); }
  std::span<const double> Row(size_t row) const {
    return std::span(values_).subspan(row * terms_.size(), terms_.size());
  }
  const RowSet& failed() const { return failed_; }
  const RowSet& refused() const { return refused_; }
  const RowSet& drawn() const { return drawn_; }

  // Is remembered, so that asking again costs only the rows added since.
  const RowSet& Where(const Clause& clause);
  RowSet Where(const Conjunction& branch);
  RowSet Where(const Rule& rule);

 private:
  std::vector<Term> terms_;
  std::vector<double> values_;
  RowSet failed_;
  RowSet refused_;
  RowSet drawn_;
  std::map<Clause, RowSet> where_;
};

}  // namespace tilefuzz
