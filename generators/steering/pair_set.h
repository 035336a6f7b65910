// A set of pairs of traits. Most bugs need only two things to meet, such as an op and a layout, so
// the pairs that its calls have had measure how much a run has tried.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/json.h"
#include "generators/steering/traits.h"

namespace tilefuzz {

class PairSet {
 public:
  // Every pair among the traits of one call.
  void Add(const Traits& call);
  void Add(Trait a, Trait b);
  void Merge(const PairSet& other);

  bool Has(Trait a, Trait b) const { return (WordOf(a, b / 64) >> b % 64 & 1U) != 0; }
  bool HasAny(Trait a) const;
  // How many pairs Add would add.
  int64_t CountNew(const Traits& call) const;
  int64_t size() const;
  // The lower trait comes first, in each pair and in the list.
  std::vector<std::pair<Trait, Trait>> List() const;

  friend bool operator==(const PairSet& a, const PairSet& b) { return a.List() == b.List(); }

 private:
  uint64_t WordOf(size_t row, size_t word) const {
    return row < 64 * words_ && word < words_ ? bits_[row * words_ + word] : 0;
  }
  // Ops that are added bring traits, so a set grows as it needs to.
  void MakeRoomFor(size_t trait);

  size_t words_ = 0;  // In a row.
  // A row for each trait, with a bit for each trait that it was paired with. No trait has itself.
  std::vector<uint64_t> bits_;
};

// An object with a member for each trait. Its hex digits tell, from the highest bit of the first,
// which of the members before it are its partners.
Json ToJson(const PairSet& pairs);
// Leaves out the traits that this release does not have.
PairSet ReadPairSet(const Field& field);

// Those of the valid calls among a million unsteered cases; bench/steering_bench.cc lists them.
const PairSet& ReachablePairs();

}  // namespace tilefuzz
