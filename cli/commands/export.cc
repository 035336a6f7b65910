// tilefuzz export
#include <iostream>

#include "cli/checked_case.h"
#include "cli/commands/commands.h"
#include "cli/outputs.h"
#include "properties/headline.h"
#include "reports/export/bug_report.h"
#include "reports/export/pytest_file.h"
#include "triage/explain/explain.h"

namespace tilefuzz::cli {
namespace {

// Checks the case on the target now, instead of using the failure saved with it.
absl::StatusOr<Found> CheckOnTarget(const CaseOnChip& given, const Options& options) {
  ASSIGN_OR_RETURN(const CheckedCase checked, CheckedCase::Start(given, options));
  const Verdict& verdict = checked.failure().verdict;
  Found found = {.target = checked.target().name,
                 .version = checked.target().version,
                 .property = verdict.property,
                 .message = verdict.FullMessage(),
                 .faults = options.faults,
                 .in_upload = FailedInUpload(verdict)};
  if (!verdict.failed()) {
    found.message = Cat("The case does not fail: its outcome is ", verdict.outcome, ".");
    std::cerr << found.message << "\n";
  } else if (options.as_markdown) {
    ASSIGN_OR_RETURN(const GeneratorSettings drawing, checked.GeneratorSettingsFor(options));
    const int budget = BudgetsFor(checked.target(), verdict).explain;
    const Explanation rule =
        ShrinkAndExplain(checked.failure(), checked.ContextUntil(Interrupted), drawing, budget)
            .second;
    found.rule = rule.condition;
    found.evidence = DescribeEvidence(rule);
    found.workaround = rule.workaround;
  }
  return found;
}

}  // namespace

absl::StatusOr<ExitStatus> Export(const Options& options) {
  if (options.as_pytest == options.as_markdown) {
    return Invalid("export takes one of --pytest and --markdown");
  }
  ASSIGN_OR_RETURN(const CaseOnChip given, LoadCaseFromFlags(options));
  const auto& [c, chip] = given;
  RETURN_IF_ERROR(Within(options.paths[0], CheckLimits(c, /*shapes_only=*/false)));
  RETURN_IF_ERROR(CheckOutput(options.output, OutputKind::kExport, options));
  const bool asks_target = !options.target.empty() || !options.faults.empty();
  ASSIGN_OR_RETURN(const Found found, asks_target ? CheckOnTarget(given, options) : ReadFound(c));

  ASSIGN_OR_RETURN(const std::string text,
                   options.as_pytest ? PytestFile(c, found, chip) : BugReport(c, found, chip));
  if (options.output.empty()) {
    std::cout << text;
  } else {
    RETURN_IF_ERROR(WriteOutput(options.output, OutputKind::kExport, options, text));
  }
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
