// Shrinking works on the value of a case, so it serves drawn and hand-written cases alike.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "generators/edits/edit.h"

namespace tilefuzz {

// The one definition of "simpler": a case is simpler if this compares less. In order: fewer steps,
// simpler ops, fewer elements, fewer tensors and dims, simpler placement, dtypes, arguments and
// data. Ops come before sizes, so that a bug which many ops share always ends on the same op.
using Complexity = std::array<int64_t, 9>;
Complexity ComplexityOf(const Case& c);

// Its third part: the elements of all tensors, and a charge for very large arguments.
inline int64_t SizeOf(const Case& c) { return ComplexityOf(c)[2]; }

// The neighbours of a case that are simpler than it, pass by pass. If it is valid, so are they.
// Applying an edit costs as much as a case on the device model, so each is made only on demand.
class SimplerCases {
 public:
  // The passes go round from `first_pass`. `chip` must outlive this.
  SimplerCases(Case c, const Chip& chip, size_t first_pass = 0);

  std::optional<Case> Next();
  // The pass that made the last case.
  size_t pass() const;
  // Whether a case made elsewhere is simpler in the same sense.
  bool Admits(const Case& candidate) const;

 private:
  Case case_;
  const Chip* chip_;
  Complexity complexity_;
  bool is_valid_;
  int64_t most_elements_in_tiles_;
  size_t first_pass_;
  size_t passes_begun_ = 0;
  std::vector<Edit> edits_;     // What is left of the pass, last first.
  std::vector<Case> repaired_;  // What is left of one edit's results, last first.
};

// Moves to a simpler case each time that `accepts` takes one, until none is left or `stop` says so.
// Returns the last that it took.
Case ShrinkWhile(Case c, const Chip& chip, const std::function<bool(const Case&)>& accepts,
                 const std::function<bool()>& stop);

}  // namespace tilefuzz
