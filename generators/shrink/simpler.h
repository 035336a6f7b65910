// Shrinking works on the value of a case, so it serves drawn and hand-written cases alike.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/case/case.h"

namespace tilefuzz {

// The one definition of "simpler": a case is simpler if this compares less. In order: fewer steps,
// plainer ops, fewer elements, fewer tensors and dims, plainer placement, dtypes, arguments and
// data. Ops come before sizes, or a bug that many ops share would end on whichever hides an element
// best.
using Complexity = std::array<int64_t, 9>;
Complexity ComplexityOf(const Case& c);

// Its third part: the elements of all tensors, and a charge for very large arguments.
inline int64_t SizeOf(const Case& c) { return ComplexityOf(c)[2]; }

// The neighbours of a case that are simpler than it, pass by pass. If it is valid, so are they.
// Repairing one costs as much as running it on the model, so that waits until it is asked for.
class SimplerCases {
 public:
  // The passes go round from `first_pass`. `chip` must outlive this.
  SimplerCases(Case c, const Chip& chip, size_t first_pass = 0);

  std::optional<Case> Next();
  // That made the last one.
  size_t pass() const;
  // Whether a case made elsewhere would do as a neighbour.
  bool Admits(const Case& candidate) const;

 private:
  Case case_;
  const Chip* chip_;
  Complexity complexity_;
  bool is_valid_;
  int64_t most_elements_in_tiles_;
  size_t first_pass_;
  size_t passes_begun_ = 0;
  std::vector<Case> changed_;   // What is left of the pass, last first,
  std::vector<Case> repaired_;  // and of the repairs of one of its cases.
};

}  // namespace tilefuzz
