// Which kinds of case a generator draws, and how a --where condition changes that.
#pragma once

#include <vector>

#include "features/conditions.h"

namespace tilefuzz {

// By default, the mix of a run that has no condition.
struct CaseMix {
  bool chains = true;
  bool empty_tensors = true;
  int invalid_percent = 10;
  int huge_percent = 10;
  // With the invalid tenth, a third of all cases lies outside the target's domain.
  int in_domain_percent = 63;
};

// One who states a condition wants to see such calls run. So the first mix has single valid calls
// with values, and other kinds only if the condition speaks of them. The rest are to be tried in
// turn for a condition that no such call meets, such as `w == 0` or `elements > 100000000`.
std::vector<CaseMix> MixesFor(const Expression& where);

// Among its inputs, or as the output of its last step.
bool HasEmptyTensor(const Case& c);

}  // namespace tilefuzz
