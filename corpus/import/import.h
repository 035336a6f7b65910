// Turns a neural network's recorded calls into cases. docs/your-model.md lists the formats.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/case/case.h"
#include "core/status.h"

namespace tilefuzz {

struct ImportedCall {
  std::string op;                        // As the trace spells it.
  int64_t number = 0;                    // Among the trace's calls of that op, from 0.
  absl::StatusOr<Case> c;                // Or why the call is left out.
  std::vector<std::string> differences;  // How the case differs from the call.
};

// Every call in the trace, in order. Fails only if the format is unknown or the file is malformed.
// `origin` goes into each case's `source`. `graph` is the text of NAME.json, if `text` is that of
// NAME.python_io.json.
absl::StatusOr<std::vector<ImportedCall>> ImportTrace(std::string_view text,
                                                      std::string_view origin,
                                                      std::string_view graph = "");

}  // namespace tilefuzz
