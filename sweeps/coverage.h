// Which kinds of first input each op has passed on, with values.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/case.h"

namespace tilefuzz {

class Coverage {
 public:
  void AddPassed(const Case& c);

  // The layouts, strategies, orientations and dtypes that an op takes but has not passed on, such
  // as "mean: dtype bfloat4_b".
  std::vector<std::string> Gaps(const std::vector<std::string>& ops) const;

 private:
  // A bit for each value of the enum.
  struct Seen {
    uint32_t layouts = 0;
    uint32_t strategies = 0;
    uint32_t orientations = 0;
    uint32_t dtypes = 0;
  };

  std::map<std::string, Seen> seen_;
};

}  // namespace tilefuzz
