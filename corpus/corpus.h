// The corpus: a folder of saved cases that the gate replays.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/case/case.h"
#include "core/file_lock.h"
#include "core/status.h"

namespace tilefuzz {

struct CorpusEntry {
  std::filesystem::path path;
  bool is_new = false;
};

// Locks the folder against other writers for its lifetime.
class Corpus {
 public:
  static absl::StatusOr<Corpus> Open(const std::filesystem::path& folder);

  // Saves the case under its name, unless an equal case already has the same or a stricter
  // `expect`. Fails if the expectations conflict. Never overwrites a file.
  absl::StatusOr<CorpusEntry> Add(const Case& c);

 private:
  struct Saved {
    std::filesystem::path path;
    Expectation expect;
  };

  Corpus(std::filesystem::path folder, FileLock lock)
      : folder_(std::move(folder)), lock_(std::move(lock)) {}

  std::filesystem::path folder_;
  FileLock lock_;
  std::map<std::string, std::vector<Saved>> by_id_;
};

}  // namespace tilefuzz
