// Reads saved cases from .json files, .jsonl files and folders of them, one case at a time.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/case/case.h"
#include "core/status.h"

namespace tilefuzz {

// The text of one case. Parsing is left to whoever checks it, which may be another thread.
struct CaseText {
  std::filesystem::path path;
  int64_t line = 0;  // In a .jsonl file; else 0.
  absl::StatusOr<std::string> text;

  // "cases.jsonl:3".
  std::string Origin() const;
  // An error starts with the origin. A case with no name is named after its file.
  absl::StatusOr<Case> Parse() const;
};

// Folders are read recursively, through links too, in path order. Memory does not grow with the
// length of a .jsonl file.
class CaseFiles {
 public:
  explicit CaseFiles(std::span<const std::string> paths) : pending_(paths.begin(), paths.end()) {}

  // Returns nullopt at the end. An unreadable file gives a CaseText whose `text` is an error.
  std::optional<CaseText> Next();

 private:
  std::optional<CaseText> NextLine();
  absl::Status Expand(const std::filesystem::path& folder);

  std::deque<std::filesystem::path> pending_;
  std::filesystem::path lines_path_;
  std::ifstream lines_;
  int64_t line_ = 0;
};

inline constexpr int64_t kMaxStateBytes = int64_t{1} << 30;

// Whether the file is a run's state.json or summary.json, which are not cases.
bool IsResultOfRun(const std::filesystem::path& file);

// The one case in a file.
absl::StatusOr<Case> LoadCase(const std::string& path);

// All in these files and folders. Fails at the first bad one, or if the paths hold none.
absl::StatusOr<std::vector<Case>> LoadCases(const std::vector<std::string>& paths);

absl::Status SaveCase(const Case& c, const std::filesystem::path& path);

}  // namespace tilefuzz
