#include "sweeps/run_folder.h"

#include <sys/file.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/spec_json.h"
#include "corpus/case_files.h"
#include "sweeps/shrink.h"
#include "sweeps/summary.h"

namespace tilefuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kState = "state.json";
constexpr std::string_view kSummary = "summary.json";
constexpr std::string_view kLock = ".lock";
constexpr std::array<std::string_view, 2> kCaseFolders = {"findings", "members"};

using Files = std::map<std::string, std::string>;  // Their contents, by their path in the folder.

// A file is named after its case, which is how ours are told from those that a user put there.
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
    best["found"].update({{"rule", rule->condition},
                          {"evidence", DescribeEvidence(*rule)},
                          {"workaround", rule->workaround}});
    for (size_t i = 0; i < rule->branches.size() && rule->branches.size() > 1; ++i) {
      Case c = rule->branches[i].shrunk;
      c.name = fs::path(finding.branch_path(i)).stem();
      files[finding.branch_path(i)] = ToJsonDocument(ToJson(c));
    }
  }
  for (const Finding::Member& member : finding.members) {
    const std::string path = finding.path_of(member);
    files[path] = ToJsonDocument(CaseToSave(member.best, path, state, finding));
  }
  files[finding.path()] = ToJsonDocument(best);
  if (finding.confirmation.earlier.empty()) return;
  std::string& lines = files[finding.sequence_path()];
  for (const Case& c : finding.confirmation.earlier) lines += ToJsonLine(ToJson(c)) + "\n";
  lines += ToJsonLine(best) + "\n";
}

bool IsOurs(const fs::path& file) {
  if (file.string().ends_with(".sequence.jsonl")) return true;
  const absl::StatusOr<std::string> text = ReadFile(file);
  const auto name = [](const Field& root) { return root["name"].String(); };
  return text.ok() && ReadJson(*text, name).value_or("") == file.stem();
}

std::vector<fs::path> FilesIn(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

void Remove(const fs::path& file) {
  std::error_code harmless;
  fs::remove(file, harmless);
}

// What a process that was killed was just writing.
void RemoveDrafts(const fs::path& folder) {
  for (const fs::path& file : FilesIn(folder)) {
    if (IsDraft(file)) Remove(file);
  }
}

}  // namespace

absl::StatusOr<RunFolder> RunFolder::Open(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return Invalid(path.string(), ": ", error.message());
  // The kernel drops the lock with the process, however that ends.
  Lock lock(std::fopen((path / kLock).c_str(), "ae"), std::fclose);
  if (!lock || flock(fileno(lock.get()), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return FileError(path / kLock);
    return absl::AlreadyExistsError(Cat(path.string(), " is in use by another run"));
  }
  RemoveDrafts(path);
  for (const std::string_view folder : kCaseFolders) RemoveDrafts(path / folder);
  return RunFolder(path, std::move(lock));
}

absl::StatusOr<RunFolder> RunFolder::Create(const std::string& path) {
  if (!path.empty()) {
    ASSIGN_OR_RETURN(RunFolder folder, Open(path));
    if (!folder.holds_run()) return folder;
    return absl::AlreadyExistsError(
        Cat(path, " holds a run already; choose another --out, or go on with `run --resume`"));
  }
  const std::string stem =
      absl::FormatTime("runs/%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone());
  for (int n = 1;; ++n) {
    absl::StatusOr<RunFolder> folder = Create(n == 1 ? stem : Cat(stem, "-", n));
    if (!absl::IsAlreadyExists(folder.status())) return folder;
  }
}

bool RunFolder::holds_run() const {
  std::error_code absent;
  return fs::exists(path_ / kState, absent) || fs::exists(path_ / kSummary, absent);
}

absl::Status RunFolder::SaveState(const RunState& state) const {
  return WriteFile(path_ / kState, ToJsonLine(ToJson(state)) + "\n", Durability::kSynced);
}

absl::Status RunFolder::SaveResults(const RunState& state, std::span<const Finding> findings) {
  Files files;
  for (const Finding& finding : findings) AddFiles(state, finding, files);
  for (const auto& [name, contents] : files) {
    const uint64_t hash = StableHash(contents);
    if (written_[name] == hash) continue;
    RETURN_IF_ERROR(WriteFile(path_ / name, contents));
    written_[name] = hash;
  }
  RETURN_IF_ERROR(WriteFile(path_ / kSummary, ToJsonDocument(SummaryOf(state, findings))));
  for (const std::string_view folder : kCaseFolders) {
    for (const fs::path& file : FilesIn(path_ / folder)) {
      const std::string name = folder / file.filename();
      if (files.contains(name) || !IsOurs(file)) continue;
      Remove(file);
      written_.erase(name);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<RunState> LoadRun(const fs::path& folder) {
  constexpr int64_t kMaxStateBytes = int64_t{1} << 30;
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
