#include "triage/explain/table.h"

#include <algorithm>
#include <bit>

#include "core/vectorized.h"

namespace tilefuzz {

RowSet::RowSet(size_t rows, bool all) : words_(rows / 64, all ? ~uint64_t{0} : 0), rows_(rows) {
  if (rows % 64 != 0) words_.push_back(all ? (uint64_t{1} << rows % 64) - 1 : 0);
}

void RowSet::Append(bool has) {
  if (rows_ % 64 == 0) words_.push_back(0);
  words_.back() |= static_cast<uint64_t>(has) << rows_++ % 64;
}

RowSet& RowSet::operator&=(const RowSet& other) {
  for (size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
  return *this;
}

RowSet& RowSet::operator|=(const RowSet& other) {
  for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  return *this;
}

RowSet& RowSet::operator-=(const RowSet& other) {
  for (size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
  return *this;
}

// The learner's inner loop. The baseline instruction set has no way to count bits.
int RowSet::CountShared(const RowSet& other) const {
  return Vectorized([a = std::span(words_), b = std::span(other.words_)] {
    int count = 0;
    for (size_t i = 0; i < a.size(); ++i) count += std::popcount(a[i] & b[i]);
    return count;
  });
}

std::vector<size_t> RowSet::List() const {
  std::vector<size_t> rows;
  for (size_t row = 0; row < rows_; ++row) {
    if (Has(row)) rows.push_back(row);
  }
  return rows;
}

double ShareOutside(const RowSet& set, const RowSet& of) {
  return (of - set).Count() / std::max<double>(of.Count(), 1);
}

void Table::Add(const StepView& step, RowOutcome outcome, bool is_drawn) {
  for (const Term& term : terms_) values_.push_back(ReadTerm(term, step));
  failed_.Append(outcome == RowOutcome::kFailed);
  refused_.Append(outcome == RowOutcome::kRefused);
  drawn_.Append(is_drawn);
}

const RowSet& Table::Where(const Clause& clause) {
  RowSet& where = where_[clause];
  while (where.rows() < rows()) where.Append(Holds(clause, Row(where.rows())));
  return where;
}

RowSet Table::Where(const Conjunction& branch) {
  RowSet where(rows(), true);
  for (const Clause& clause : branch) where &= Where(clause);
  return where;
}

RowSet Table::Where(const Rule& rule) {
  RowSet where(rows(), false);
  for (const Conjunction& branch : rule) where |= Where(branch);
  return where;
}

}  // namespace tilefuzz
