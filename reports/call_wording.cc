#include "reports/call_wording.h"

#include <algorithm>

#include "reports/run_report.h"
#include "reports/wording.h"

namespace tilefuzz {

std::string DescribeCallTable(std::span<const CallRow> rows) {
  int64_t passing = 0;
  int64_t breaking = 0;
  int64_t failing = 0;
  for (const CallRow& row : rows) {
    if (!row.today || row.today->outcome != Outcome::kPass) continue;
    ++passing;
    breaking += std::ranges::count(row.breaks, Outcome::kError, &CallChanges::outcome) <
                        std::ssize(row.breaks)
                    ? 1
                    : 0;
    failing += std::ranges::count(row.breaks, Outcome::kFail, &CallChanges::outcome) > 0 ? 1 : 0;
  }
  return Cat("Of ", Counted(std::ssize(rows), "call"), ", ", passing,
             " pass today. With some change, ", breaking, " of those break, ", failing,
             " of them on a finding.");
}

std::string TitleOf(const CallRow& row) {
  return Clipped(row.source.empty() ? row.name : row.source, kMaxLineBytes);
}

std::string DescribeToday(const CallRow& row) {
  if (!row.today) return "was not run";
  const bool lacks_values = row.today->outcome == Outcome::kPass && !row.judged_values;
  return Cat(DescribeOutcome(row.today->outcome), lacks_values ? ", values unchecked" : "");
}

std::string DescribeCause(const CallChanges& changed) {
  return Clipped(Cat(changed.finding == nullptr ? "" : changed.finding->id + ": ", changed.message),
                 kMaxLineBytes);
}

std::string DescribeChanges(std::span<const CallChanges> changes) {
  std::vector<std::string> texts;
  for (const CallChanges& changed : changes)
    texts.push_back(Clipped(changed.Text(), kMaxLineBytes));
  return Join(texts, "; ");
}

}  // namespace tilefuzz
