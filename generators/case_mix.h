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
  // With the invalid tenth, a third of all cases is not supported by the target.
  int in_domain_percent = 63;
};

// A user who gives a condition wants such calls to run. So the first mix has single valid calls
// with values, and other kinds only if the condition names them. The rest are to be tried in
// turn for a condition that no such call meets, such as `w == 0` or `elements > 100000000`.
std::vector<CaseMix> MixesFor(const Expression& where);

}  // namespace tilefuzz
