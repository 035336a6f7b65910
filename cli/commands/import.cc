// tilefuzz import
#include "corpus/import/import.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "core/file.h"
#include "corpus/import/call_stream.h"
#include "ops/spec/write_case.h"
#include "reports/terminal/import_summary.h"

namespace tilefuzz::cli {
namespace {

absl::StatusOr<std::vector<ImportedCall>> ImportFile(const std::string& path) {
  // Checked before reading, since these databases often exceed the file size limit.
  constexpr std::string_view kSqliteStart = "SQLite format 3";
  if (ReadStart(path, kSqliteStart.size()) == kSqliteStart) {
    return Invalid(path,
                   ": is an SQLite database, as TTNN's graph report makes; import the "
                   "graph_capture.python_io.json beside it");
  }
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  constexpr std::string_view kOfCalls = ".python_io.json";
  const absl::StatusOr<std::string> graph =
      path.ends_with(kOfCalls) ? ReadFile(path.substr(0, path.size() - kOfCalls.size()) + ".json")
                               : "";
  absl::StatusOr<std::vector<ImportedCall>> calls = ImportTrace(text, path, graph.value_or(""));
  if (!calls.ok()) return Within(path, calls.status());
  return calls;
}

ExitStatus ConvertStream() {
  CallStream stream;
  for (std::string line; std::getline(std::cin, line);)
    std::cout << stream.Convert(line) << '\n' << std::flush;
  return ExitStatus::kClean;
}

}  // namespace

absl::StatusOr<ExitStatus> Import(const Options& options) {
  if (options.stream) return ConvertStream();
  if (options.paths.empty()) return Invalid("import needs a FILE");
  ExitStatus status = ExitStatus::kClean;
  for (size_t file = 0; file < options.paths.size(); ++file) {
    const std::string& path = options.paths[file];
    absl::StatusOr<std::vector<ImportedCall>> calls = ImportFile(path);
    if (!calls.ok()) {
      status = PrintError(calls.status());
      continue;
    }
    ImportSummary summary = {path, std::ssize(*calls)};
    for (ImportedCall& call : *calls) {
      for (const std::string& change : call.differences)
        summary.changed[{call.op, change}].push_back(call.number);
      if (!call.c.ok()) {
        summary.left_out[{call.op, MessageOf(call.c.status())}].push_back(call.number);
        continue;
      }
      ++summary.imported;
      if (options.paths.size() > 1) call.c->name = Cat("file-", file + 1, "-", call.c->name);
      std::cout << ToJsonLine(ToJson(*call.c)) << '\n';
    }
    if (!std::cout.flush()) return FileError("standard output");
    std::cerr << (options.json ? ToJsonLine(ToJson(summary)) + "\n" : DescribeImport(summary));
  }
  return status;
}

}  // namespace tilefuzz::cli
