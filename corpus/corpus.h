// The corpus: a folder of saved cases that the gate replays.
#pragma once

#include <filesystem>

#include "core/case.h"
#include "core/status.h"

namespace tilefuzz {

struct CorpusEntry {
  std::filesystem::path path;
  bool is_new = false;
};

// Saves the case under its name, unless the corpus has the same calls on the same tensors already.
// Never overwrites another case.
absl::StatusOr<CorpusEntry> AddToCorpus(const Case& c, const std::filesystem::path& folder);

}  // namespace tilefuzz
