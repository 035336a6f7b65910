// tilefuzz shrink
#include "triage/shrink/shrink.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/checked_case.h"
#include "cli/commands/commands.h"
#include "cli/outputs.h"
#include "cli/settings.h"
#include "corpus/case_files.h"
#include "ops/spec/write_case.h"
#include "reports/terminal/terminal.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Shrink(const Options& options) {
  ASSIGN_OR_RETURN(CaseOnChip given, LoadCaseFromFlags(options));
  RETURN_IF_ERROR(CheckOutput(options.output, OutputKind::kShrunkCase, options));
  const std::function<bool()> stop = StopAfter(options.time);
  ASSIGN_OR_RETURN(const CheckedCase checked, CheckedCase::Start(std::move(given), options));
  const Failure& failure = checked.failure();
  if (!failure.verdict.failed()) return checked.PrintNothingTo("shrink", options);

  Failure shrunk = tilefuzz::Shrink(failure, checked.ContextUntil(stop),
                                    BudgetsFor(checked.target(), failure.verdict).shrink);
  NoteFound(shrunk, checked.target(), options.faults, std::nullopt);
  std::cerr << DescribeFailure(shrunk.c, shrunk.verdict);
  if (!options.output.empty()) {
    RETURN_IF_ERROR(CheckOutput(options.output, OutputKind::kShrunkCase, options));
    RETURN_IF_ERROR(SaveCase(shrunk.c, options.output));
    std::cerr << Indented(Cat("$ ", ShellQuote(options.program), " replay",
                              ReplayFlags(SuiteFromFlags(options)), " ",
                              ShellQuote(options.output)));
  }
  if (options.output.empty() || options.json) std::cout << ToJsonDocument(ToJson(shrunk.c));
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
