// tilefuzz report
#include <iostream>

#include "cli/commands.h"
#include "core/file.h"
#include "reports/html.h"
#include "reports/junit.h"
#include "reports/run_markdown.h"
#include "sweeps/run_folder.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Report(const Options& options) {
  ASSIGN_OR_RETURN(RunState state, LoadRun(options.paths[0]));
  state.program = options.program;
  const std::vector<Finding> findings = FindingsOf(state);
  const RunReport run = {state, findings, options.paths[0]};
  if (!options.html.empty()) RETURN_IF_ERROR(WriteFile(options.html, HtmlReport(run)));
  if (!options.junit.empty()) RETURN_IF_ERROR(WriteFile(options.junit, JUnitReport(run)));
  if (!options.markdown.empty()) RETURN_IF_ERROR(WriteFile(options.markdown, MarkdownReport(run)));
  if (options.html.empty() && options.junit.empty() && options.markdown.empty())
    std::cout << MarkdownReport(run);
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
