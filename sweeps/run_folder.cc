#include "sweeps/run_folder.h"

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "core/file.h"
#include "core/spec_json.h"
#include "corpus/case_files.h"

namespace tilefuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSummary = "summary.json";

// Creating the summary exclusively is what keeps two runs out of one folder.
absl::Status Claim(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return Invalid(folder.string(), ": ", error.message());
  std::FILE* const file = std::fopen((folder / kSummary).c_str(), "wxe");
  if (file == nullptr && errno == EEXIST) {
    return absl::AlreadyExistsError(
        Cat(folder.string(), " holds a run already; choose another --out"));
  }
  return file != nullptr && std::fclose(file) == 0 ? absl::OkStatus()
                                                   : FileError(folder / kSummary);
}

}  // namespace

absl::StatusOr<RunFolder> RunFolder::Create(const std::string& path) {
  if (!path.empty()) {
    RETURN_IF_ERROR(Claim(path));
    return RunFolder(path);
  }
  const std::string stem =
      absl::FormatTime("runs/%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone());
  for (int n = 1;; ++n) {
    const std::string name = n == 1 ? stem : Cat(stem, "-", n);
    const absl::Status status = Claim(name);
    if (status.ok()) return RunFolder(name);
    if (!absl::IsAlreadyExists(status)) return status;
  }
}

absl::Status RunFolder::SaveSummary(const RunState& state) const {
  return WriteFile(path_ / kSummary, ToJsonDocument(SummaryOf(state)));
}

absl::Status RunFolder::SaveFinding(const RunState& state, const Finding& finding) const {
  Failure failure = finding.best;
  failure.c.name = finding.id;
  NoteFound(failure, {.name = state.target, .version = state.target_version}, state.faults,
            state.seed);
  RETURN_IF_ERROR(SaveCase(failure.c, path_ / finding.path()));
  if (finding.confirmation.earlier.empty()) return absl::OkStatus();
  std::string lines;
  for (const Case& c : finding.confirmation.earlier) lines += ToJsonLine(ToJson(c)) + "\n";
  return WriteFile(path_ / finding.sequence_path(), lines + ToJsonLine(ToJson(failure.c)) + "\n");
}

}  // namespace tilefuzz
