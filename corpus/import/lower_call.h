// Turns one recorded call into a case, in the way that loses least of it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "corpus/import/draft.h"

namespace tilefuzz::importing {

struct LoweredCall {
  Case c;
  std::vector<std::string> differences;  // How the case differs from the call.
  int64_t losses = 0;
  std::map<std::string, TensorOrigin> origins;  // By the tensor's name.
};

// Throws LeftOut, with the reason, if no case can hold the call.
LoweredCall LowerCall(const RecordedCall& call);

}  // namespace tilefuzz::importing
