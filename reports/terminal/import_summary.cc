#include "reports/terminal/import_summary.h"

#include <nlohmann/json.hpp>

#include "core/legible.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

// "#0-4, #7".
std::string AsRanges(const std::vector<int64_t>& numbers) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(Cat("#", numbers[first], last > first ? Cat("-", numbers[last]) : ""));
  }
  return Join(ranges);
}

std::string DescribeGroups(std::string_view verb, const ImportSummary::Groups& groups) {
  std::string text;
  for (const auto& [key, numbers] : groups) {
    text += Cat("  ", verb, " ", numbers.size(), " of ", key.first, " (", AsRanges(numbers),
                "): ", key.second, "\n");
  }
  return text;
}

Json GroupsToJson(const ImportSummary::Groups& groups) {
  Json list = Json::array();
  for (const auto& [key, numbers] : groups) {
    list.push_back({{"op", key.first}, {"reason", key.second}, {"calls", numbers}});
  }
  return list;
}

}  // namespace

std::string DescribeImport(const ImportSummary& summary) {
  const auto& [path, calls, imported, left_out, changed] = summary;
  return Legible(Cat(path, ": ", calls, calls == 1 ? " call, " : " calls, ", imported,
                     " imported, ", calls - imported, " left out\n",
                     DescribeGroups("left out", left_out), DescribeGroups("changed", changed)));
}

Json ToJson(const ImportSummary& summary) {
  return {{"file", summary.path},
          {"calls", summary.calls},
          {"imported", summary.imported},
          {"left_out", GroupsToJson(summary.left_out)},
          {"changed", GroupsToJson(summary.changed)}};
}

}  // namespace tilefuzz
