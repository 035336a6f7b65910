#include "reports/html/calls_view.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "reports/call_wording.h"

namespace tilefuzz {
namespace {

Json ChangesView(const CallChanges& changed, const RunReport& run) {
  return {{"change", Clipped(changed.change, kMaxLineBytes)},
          {"values", Clipped(Join(changed.values), kMaxLineBytes)},
          {"outcome", NameOf(changed.outcome)},
          {"verb", DescribeOutcome(changed.outcome)},
          {"message", Clipped(changed.message, kMaxLineBytes)},
          {"finding",
           changed.finding == nullptr ? "" : Cat(changed.finding - run.findings.data() + 1)}};
}

Json CallRowView(const CallRow& row, const RunReport& run) {
  Json view = {{"title", TitleOf(row)},
               {"text", Clipped(row.text, kMaxBlockBytes)},
               {"today_text", DescribeToday(row)},
               {"today", row.today ? ChangesView(*row.today, run) : Json(false)},
               {"safe", Json::array()},
               {"breaks", Json::array()}};
  for (const CallChanges& changed : row.safe) view["safe"].push_back(ChangesView(changed, run));
  for (const CallChanges& changed : row.breaks) view["breaks"].push_back(ChangesView(changed, run));
  return view;
}

}  // namespace

Json CallsViewOf(const RunReport& run) {
  std::vector<CallRow> rows = CallTableOf(run.state, run.findings);
  if (rows.empty()) return false;
  std::ranges::stable_partition(
      rows, [](const CallRow& row) { return row.today && row.today->outcome != Outcome::kPass; });
  Json view = {{"summary", DescribeCallTable(rows)}};
  for (const CallRow& row : rows) view["rows"].push_back(CallRowView(row, run));
  return view;
}

}  // namespace tilefuzz
