// Checks one saved case, and compares the result with its expectation or its baseline.
#pragma once

#include <filesystem>
#include <vector>

#include "cli/options.h"
#include "corpus/case_files.h"
#include "properties/check.h"
#include "reports/terminal/replayed.h"

namespace tilefuzz::cli {

struct Replayer {
  // Thread-safe. Writes the case's tensors into `dump_folder`, unless that is empty.
  absl::StatusOr<Replayed> Replay(const CaseText& text, const std::filesystem::path& dump_folder,
                                  Target& target) const;

  const Options& options;
  CheckOptions checks;  // Without the chip, which depends on the case.
  std::vector<KnownIssue> known;
};

}  // namespace tilefuzz::cli
