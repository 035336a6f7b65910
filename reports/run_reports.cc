#include "reports/run_reports.h"

#include "core/file.h"
#include "reports/html.h"
#include "reports/junit.h"
#include "reports/run_markdown.h"

namespace tilefuzz {

absl::Status WriteRunReports(const RunReport& run) {
  RETURN_IF_ERROR(WriteFile(run.folder / "junit.xml", JUnitReport(run)));
  RETURN_IF_ERROR(WriteFile(run.folder / "report.md", MarkdownReport(run)));
  return WriteFile(run.folder / "report.html", HtmlReport(run));
}

}  // namespace tilefuzz
