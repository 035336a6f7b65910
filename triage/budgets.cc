#include "triage/budgets.h"

#include <algorithm>

namespace tilefuzz {
namespace {

constexpr double kSecondsPerHang = 10;     // A worker's timeout is at least about that.
constexpr double kSecondsPerCrash = 0.05;  // To start a fresh worker.
constexpr int kMostToShrink = 4000;
constexpr int kMostToExplain = 2000;
constexpr int kFewestToExplain = 400;
constexpr int kToExplainHang = 200;

}  // namespace

Budgets BudgetsFor(const TargetInfo& target, const Verdict& verdict) {
  double cost = target.seconds_per_case;
  if (target.isolated && verdict.property == Property::kTerminates)
    cost = std::max(cost, kSecondsPerHang);
  if (target.isolated && verdict.property == Property::kNoCrash)
    cost = std::max(cost, kSecondsPerCrash);
  const auto cases_in = [&](double seconds, int least, int most) {
    return static_cast<int>(std::clamp<double>(seconds / cost, least, most));
  };
  Budgets budgets = {.confirm_tries = cases_in(1, 1, 3),
                     .earlier_cases = cases_in(4, 4, 24),
                     .shrink = cases_in(30, 12, kMostToShrink),
                     .root = cases_in(7.5, 3, kMostToShrink),
                     .explain = cost >= kSecondsPerHang
                                    ? kToExplainHang
                                    : cases_in(20, kFewestToExplain, kMostToExplain),
                     .retries = cases_in(45, 100, 3000)};
  budgets.is_ample = budgets.root == kMostToShrink;
  return budgets;
}

}  // namespace tilefuzz
