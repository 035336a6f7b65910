// tilefuzz report
#include <array>
#include <iostream>
#include <tuple>

#include "cli/commands/commands.h"
#include "cli/outputs.h"
#include "reports/html/html.h"
#include "reports/junit.h"
#include "reports/run_markdown.h"
#include "sweeps/state/run_folder.h"

namespace tilefuzz::cli {
namespace {

// A report that replaces the run's own goes through RunFolder, so that the run can still resume.
absl::Status WriteReport(const std::string& path, OutputKind kind, const Options& options,
                         const std::string& contents) {
  const std::filesystem::path file = std::filesystem::absolute(path);
  std::error_code absent;
  const std::string name = file.filename();
  if (!std::filesystem::equivalent(file.parent_path(), options.paths[0], absent) ||
      (name != kHtmlFile && name != kJUnitFile && name != kMarkdownFile)) {
    return WriteOutput(path, kind, options, contents);
  }
  ASSIGN_OR_RETURN(RunFolder folder, RunFolder::Open(options.paths[0]));
  return folder.files().Write({{name, contents}});
}

}  // namespace

absl::StatusOr<ExitStatus> Report(const Options& options) {
  ASSIGN_OR_RETURN(RunState state, LoadRun(options.paths[0]));
  state.program = options.program;
  const std::vector<Finding> findings = FindingsOf(state);
  const RunReport run = {state, findings, options.paths[0]};
  const std::array reports = {
      std::tuple(options.html, OutputKind::kHtmlReport, &HtmlReport),
      std::tuple(options.junit, OutputKind::kJUnitReport, &JUnitReport),
      std::tuple(options.markdown, OutputKind::kMarkdownReport, &MarkdownReport)};
  for (const auto& [path, kind, make] : reports) RETURN_IF_ERROR(CheckOutput(path, kind, options));
  for (const auto& [path, kind, make] : reports) {
    if (!path.empty()) RETURN_IF_ERROR(WriteReport(path, kind, options, make(run)));
  }
  if (options.html.empty() && options.junit.empty() && options.markdown.empty()) {
    std::cout << MarkdownReport(run);
  }
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
