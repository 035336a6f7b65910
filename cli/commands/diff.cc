// tilefuzz diff
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/diff_replay.h"
#include "cli/settings.h"
#include "reports/terminal/diff_report.h"
#include "sweeps/state/inconclusive.h"
#include "sweeps/state/run_folder.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Diff(const Options& options) {
  ASSIGN_OR_RETURN(const RunState earlier, LoadRun(options.paths[0]));
  ASSIGN_OR_RETURN(const RunState later, LoadRun(options.paths[1]));
  RETURN_IF_ERROR(CheckTargetChoice(SuiteFromFlags(options).target));
  const RunDiff diff = DiffWithReplay(earlier, later, options);

  const ComparedRun first = {earlier, options.paths[0]};
  const ComparedRun second = {later, options.paths[1]};
  std::cout << (options.json ? ToJsonDocument(DiffToJson(diff, first, second))
                             : DescribeDiff(diff, first, second))
            << std::flush;
  std::vector<std::string> doubts = InconclusiveReasons(later);
  for (std::string& doubt : doubts) doubt = Cat(options.paths[1], ": ", doubt);
  const ExitStatus status = PrintInconclusive(doubts);
  const bool any_new = std::ranges::any_of(diff.findings, [](const RunDiff::Entry& entry) {
    return entry.change == Change::kNew && entry.finding.status == FindingStatus::kNew;
  });
  return any_new ? ExitStatus::kFinding : status;
}

}  // namespace tilefuzz::cli
