// Reads the "found" notes of a saved case: where and how it failed. Any field may be missing.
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
  bool in_upload = false;
  std::string at_real_size;  // The calls.
  std::string earlier_releases;
  std::string unstable;  // Why the outcome can vary, if it can.
};

// Never fails, since the notes are free-form.
Found ReadFound(const Case& c);

}  // namespace tilefuzz
