#include "sweeps/state/run_folder.h"

#include <algorithm>
#include <cerrno>
#include <nlohmann/json.hpp>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "core/file.h"
#include "corpus/case_files.h"
#include "ops/spec/write_case.h"
#include "sweeps/state/summary.h"
#include "triage/shrink/shrink.h"

namespace tilefuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kState = "state.json";
constexpr const char* kSummary = "summary.json";
constexpr std::array kResults = {kSummary, kJUnitFile, kMarkdownFile, kHtmlFile};
constexpr std::array<std::string_view, 2> kCaseFolders = {"findings", "members"};

Json CaseToSave(Failure failure, const std::string& path, const RunState& state,
                const Finding& finding) {
  const SuiteState& suite = state.suites[finding.suite];
  failure.c.name = fs::path(path).stem();
  if (finding.status != FindingStatus::kFixed) {
    NoteFound(failure, {.name = suite.target, .version = suite.target_version},
              suite.settings.target.faults, state.seed);
  }
  return ToJson(failure.c);
}

void AddFiles(const RunState& state, const Finding& finding, Files& files) {
  Json best = CaseToSave(finding.best, finding.path(), state, finding);
  if (const std::optional<Explanation>& rule = finding.rule) {
    if (rule->has_rule()) best["found"]["rule"] = rule->condition;
    best["found"].update({{"evidence", DescribeEvidence(*rule)}, {"workaround", rule->workaround}});
    for (size_t i = 0; i < rule->branches.size() && rule->branches.size() > 1; ++i) {
      Case c = rule->branches[i].shrunk;
      c.name = fs::path(finding.branch_path(i)).stem();
      files[finding.branch_path(i)] = ToJsonDocument(ToJson(c));
    }
  }
  if (finding.at_real_size) best["found"]["at_real_size"] = ToString(finding.at_real_size->c);
  if (!finding.earlier_releases.empty())
    best["found"]["earlier_releases"] = DescribeEarlierReleases(finding);
  for (const Finding::Member& member : finding.members) {
    const std::string path = finding.path_of(member);
    files[path] = ToJsonDocument(CaseToSave(member.best, path, state, finding));
  }
  if (const std::string path = finding.real_size_path(); finding.at_real_size)
    files[path] = ToJsonDocument(CaseToSave(*finding.at_real_size, path, state, finding));
  files[finding.path()] = ToJsonDocument(best);
  if (finding.confirmation.earlier.empty()) return;
  std::string& lines = files[finding.sequence_path()];
  for (const Case& c : finding.confirmation.earlier) lines += ToJsonLine(ToJson(c)) + "\n";
  lines += ToJsonLine(best) + "\n";
}

Files CaseFilesOf(const RunState& state, std::span<const Finding> findings) {
  Files files;
  for (const Finding& finding : findings) AddFiles(state, finding, files);
  return files;
}

std::vector<fs::path> FilesIn(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

// Removes the temporary files that a killed process left behind.
void RemoveDrafts(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& file : FilesIn(folder)) {
    if (IsTemporaryFile(file)) fs::remove(file, ignored);
  }
}

}  // namespace

absl::Status RunFolder::CheckFree(const fs::path& path) {
  if (HoldsRun(path) && IsResultOfRun(path / kState)) {
    // Reports a run that is still in progress.
    RETURN_IF_ERROR(Lock(path).status());
    return absl::AlreadyExistsError(
        Cat(path.string(),
            " holds a run already; choose another --out, or continue it with `run --resume`"));
  }
  std::error_code absent;
  std::vector<fs::path> in_the_way = {path / kState};
  for (const char* name : kResults) in_the_way.push_back(path / name);
  for (const std::string_view folder : kCaseFolders) {
    if (!fs::is_directory(path / folder, absent)) in_the_way.push_back(path / folder);
    std::ranges::copy(FilesIn(path / folder), std::back_inserter(in_the_way));
  }
  for (const fs::path& file : in_the_way) {
    if (!fs::exists(fs::symlink_status(file, absent))) continue;
    return absl::AlreadyExistsError(
        Cat(file.string(), " is in the way of the run's own files; choose another --out"));
  }
  return absl::OkStatus();
}

absl::StatusOr<RunFolder> RunFolder::Lock(const fs::path& path) {
  absl::StatusOr<FileLock> lock = FileLock::OfFolder(path, FileLock::IfHeld::kFail);
  if (absl::IsAlreadyExists(lock.status())) {
    return absl::AlreadyExistsError(Cat(path.string(), " is in use by another run"));
  }
  RETURN_IF_ERROR(lock.status());
  RemoveDrafts(path);
  for (const std::string_view folder : kCaseFolders) RemoveDrafts(path / folder);
  ASSIGN_OR_RETURN(OwnFiles files, OwnFiles::Load(path));
  return RunFolder(path, *std::move(lock), std::move(files));
}

absl::StatusOr<RunFolder> RunFolder::Open(const fs::path& path) {
  ASSIGN_OR_RETURN(RunFolder folder, Lock(path));
  if (folder.files_.has_list()) return folder;
  // Format 1 kept no list, and a copy may have left the hidden file behind.
  ASSIGN_OR_RETURN(const RunState state, LoadRun(path));
  for (const auto& [name, contents] : CaseFilesOf(state, FindingsOf(state)))
    folder.files_.Claim(name);
  for (const char* name : kResults) folder.files_.Claim(name);
  return folder;
}

absl::StatusOr<RunFolder> RunFolder::Create(const std::string& path) {
  if (!path.empty()) {
    RETURN_IF_ERROR(CheckFree(path));
    ASSIGN_OR_RETURN(RunFolder folder, Lock(path));
    if (HoldsRun(path)) return absl::AlreadyExistsError(Cat(path, " holds a run already"));
    return folder;
  }
  const std::string stem =
      absl::FormatTime("runs/%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone());
  for (int n = 1;; ++n) {
    absl::StatusOr<RunFolder> folder = Create(n == 1 ? stem : Cat(stem, "-", n));
    if (!absl::IsAlreadyExists(folder.status())) return folder;
  }
}

absl::Status RunFolder::CheckCanSave() const {
  for (const char* name : kResults) RETURN_IF_ERROR(files_.CheckReplaceable(name));
  return absl::OkStatus();
}

absl::Status RunFolder::SaveState(const RunState& state) const {
  return WriteFile(path_ / kState, ToJsonLine(ToJson(state)) + "\n", Durability::kSynced);
}

absl::Status RunFolder::SaveResults(const RunState& state, std::span<const Finding> findings,
                                    Files reports) {
  Files files = CaseFilesOf(state, findings);
  files.merge(reports);
  files[kSummary] = ToJsonDocument(SummaryOf(state, findings));
  RETURN_IF_ERROR(files_.Write(files));
  files_.RemoveOthers(files);
  return absl::OkStatus();
}

bool HoldsRun(const fs::path& folder) {
  std::error_code absent;
  return fs::exists(folder / kState, absent);
}

absl::StatusOr<RunState> LoadRun(const fs::path& folder) {
  const fs::path path = folder / kState;
  if (std::error_code error; !fs::exists(path, error) && !error) {
    return Invalid(folder.string(), " is not the folder of a run: it has no ", kState);
  }
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxStateBytes));
  absl::StatusOr<RunState> state = ParseRunState(text);
  RETURN_IF_ERROR(Within(path.string(), state.status()));
  return state;
}

}  // namespace tilefuzz
