// Turns the calls that the Python package records into cases, one by one as they are made.
// targets/python/tilefuzz/recording/ writes them.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "corpus/import/chain.h"

namespace tilefuzz {

class CallStream {
 public:
  // Takes a line of JSON with one call. Gives one with `case` and `changed`, or with `left_out`.
  std::string Convert(std::string_view line);

 private:
  Json Convert(const Field& message);

  importing::CallsByNumber recent_;
};

}  // namespace tilefuzz
