// The first experiments on a failure: each changes one thing in its case.
#pragma once

#include <string>
#include <vector>

#include "generators/edits/edit.h"
#include "triage/explain/experiment_log.h"

namespace tilefuzz {

struct SingleChanges {
  std::vector<std::string> cures;       // "layout tile in place of row_major", one for a field.
  std::vector<std::string> irrelevant;  // The fields of which every change that ran still failed.
};

// Tries other formats, arguments and sizes in row 0. Where a size matters, it tests residues and
// bisects thresholds.
SingleChanges TrySingleChanges(ExperimentLog& log, int64_t cases);

// Like Describe, but a dim has the op's own name for it: "channels 32 in place of 3".
std::string DescribeInTerms(const Case& c, const Edit& edit, std::span<const Term> terms);

}  // namespace tilefuzz
