// What `import` says about one trace: how many calls it imported, changed and left out, and why.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/json.h"

namespace tilefuzz {

struct ImportSummary {
  // Call numbers, by op and reason.
  using Groups = std::map<std::pair<std::string, std::string>, std::vector<int64_t>>;

  std::string path;
  int64_t calls = 0;
  int64_t imported = 0;
  Groups left_out;
  Groups changed;
};

std::string DescribeImport(const ImportSummary& summary);
Json ToJson(const ImportSummary& summary);

}  // namespace tilefuzz
