#include "cli/outputs.h"

#include <algorithm>
#include <filesystem>
#include <functional>

#include "absl/strings/match.h"
#include "core/file.h"
#include "core/json.h"
#include "corpus/baseline.h"
#include "corpus/case_files.h"
#include "ops/spec/call_note.h"
#include "reports/export/npy.h"

namespace tilefuzz::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHeaderBytes = 1024;

// Cases saved by a run or by `score` record a seed; those saved by `shrink` do not.
bool IsFoundCase(const std::string& path, bool with_seed) {
  const absl::StatusOr<Case> c = LoadCase(path);
  const auto was_found = [&](const Field& notes) {
    return notes["found"].Has("faults") && notes["found"].Has("seed") == with_seed;
  };
  return c.ok() && ReadJson(c->notes, was_found).value_or(false);
}

bool AllCases(const std::string& path, const std::function<bool(const Case&)>& holds) {
  CaseFiles files({&path, 1});
  bool has_cases = false;
  while (const std::optional<CaseText> text = files.Next()) {
    const absl::StatusOr<Case> c = text->Parse();
    has_cases = c.ok() && holds(*c);
    if (!has_cases) return false;
  }
  return has_cases;
}

bool IsOfKind(const std::string& path, OutputKind kind) {
  const std::string start = ReadStart(path, kHeaderBytes);
  switch (kind) {
    case OutputKind::kShrunkCase:
    case OutputKind::kFaultCase:
      return IsFoundCase(path, kind == OutputKind::kFaultCase);
    case OutputKind::kExport:
      return start.starts_with(R"("""A TTNN test, exported by tilefuzz)") ||
             absl::StrContains(ReadFile(path).value_or(""), "\n| tilefuzz | ");
    case OutputKind::kBaseline:
      return AllCases(path, [](const Case& c) {
        return BaselineRecordOf(c).value_or(std::nullopt).has_value();
      });
    case OutputKind::kRecording:
      return AllCases(path, [](const Case& c) { return !CallNoteOf(c).function.empty(); });
    case OutputKind::kHtmlReport:
      return absl::StrContains(start, "<title>tilefuzz: ");
    case OutputKind::kJUnitReport:
      return absl::StrContains(start, R"(<testsuites name="tilefuzz")");
    case OutputKind::kMarkdownReport:
      return start.starts_with("# tilefuzz: ");
    case OutputKind::kArray:
      return StartsAsOurNpy(start);
  }
  return false;
}

bool IsInput(const std::string& path, const Options& options) {
  std::vector<std::string> inputs = options.paths;
  inputs.insert(inputs.end(), options.around.begin(), options.around.end());
  std::error_code absent;
  return std::ranges::any_of(inputs,
                             [&](const std::string& x) { return fs::equivalent(x, path, absent); });
}

}  // namespace

absl::Status CheckOutput(const std::string& path, OutputKind kind, const Options& options) {
  std::error_code error;
  if (path.empty() || IsStream(path) || !fs::exists(path, error)) return absl::OkStatus();
  if (fs::is_directory(path, error)) return Invalid(path, ": is a folder");
  if (IsInput(path, options)) {
    return Invalid(path, ": is an input of this command, and is not replaced; name another file");
  }
  if (fs::is_empty(path, error) || IsOfKind(path, kind)) return absl::OkStatus();
  return Invalid(path, ": holds something that this command did not write, and is not replaced; ",
                 "name another file, or delete this one");
}

absl::Status WriteOutput(const std::string& path, OutputKind kind, const Options& options,
                         std::string_view contents) {
  RETURN_IF_ERROR(CheckOutput(path, kind, options));
  return WriteFile(path, contents);
}

}  // namespace tilefuzz::cli
