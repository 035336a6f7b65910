#include "reports/value_table.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "reports/wording.h"

namespace tilefuzz {
namespace {

ValueRow RowOf(const std::string& name, const OpValues& op) {
  ValueRow row = {name, op.passed, op.elements};
  if (op.elements > 0) {
    row.share_unchecked = static_cast<double>(op.undetermined) / static_cast<double>(op.elements);
  }
  if (const MessageCount* const stop = op.stops.Commonest()) {
    row.stopped_by =
        Cat(Clipped(stop->message, kMaxLineBytes), " (", Counted(stop->count, "call"), ")");
  }
  return row;
}

}  // namespace

// Rounding must not turn a few into none, or most into all.
std::string ValueRow::UncheckedPercent() const {
  if (elements == 0) return "";
  if (share_unchecked == 0) return "0%";
  if (share_unchecked == 1) return "100%";
  if (share_unchecked < 0.001) return "under 0.1%";
  return absl::StrFormat("%.1f%%", std::min(100 * share_unchecked, 99.9));
}

std::string ValueRow::WhyNonePassed() const {
  return passed == 0 && stopped_by.empty() ? "no valid call had values" : stopped_by;
}

std::vector<ValueRow> ValueRowsOf(const TargetCoverage& coverage) {
  ValuesByOp ops = coverage.tally.values_by_op;
  for (const std::string& op : coverage.ops) ops.try_emplace(op);
  std::vector<ValueRow> rows;
  for (const auto& [name, op] : ops) {
    ValueRow& row = rows.emplace_back(RowOf(Clipped(name, kMaxLineBytes), op));
    row.valid = coverage.tally.evidence.Of(name).offered;
    row.accepted = coverage.tally.evidence.Of(name).accepted;
  }
  std::ranges::stable_sort(rows, {}, [](const ValueRow& row) {
    return std::tuple(
        row.passed > 0, -row.share_unchecked,
        static_cast<double>(row.accepted) / std::max(1.0, static_cast<double>(row.valid)));
  });
  return rows;
}

}  // namespace tilefuzz
