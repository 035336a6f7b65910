// What a saved case says, under "found", of how it failed. Any part may be missing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/verdict.h"

namespace tilefuzz {

struct Found {
  std::string target;
  std::string version;
  std::optional<Property> property;
  std::string message;
  std::string seed;
  std::vector<std::string> faults;
  std::string rule;
  std::string evidence;
  std::string workaround;
  std::string unstable;  // Why the outcome can vary, if it can.
};

// Never fails, since all under "found" is free.
Found ReadFound(const Case& c);

}  // namespace tilefuzz
