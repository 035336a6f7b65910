// Writes output files without destroying the user's data. An existing file is replaced only if it
// is an earlier output of the same kind, and not an input of the command.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/options.h"

namespace tilefuzz::cli {

enum class OutputKind : uint8_t {
  kShrunkCase,
  kFaultCase,
  kExport,
  kBaseline,
  kRecording,
  kHtmlReport,
  kJUnitReport,
  kMarkdownReport,
  kArray,
};

// Call it before long work, and again just before writing. An empty path stands for stdout.
absl::Status CheckOutput(const std::string& path, OutputKind kind, const Options& options);

absl::Status WriteOutput(const std::string& path, OutputKind kind, const Options& options,
                         std::string_view contents);

}  // namespace tilefuzz::cli
