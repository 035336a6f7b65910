// The rule behind a failure, and how well experiments confirm it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/case/case.h"
#include "core/json.h"

namespace tilefuzz {

struct Explanation {
  // One side of an either-or rule.
  struct Branch {
    std::string condition;  // An expression about the failing step, with its op.
    Case shrunk;
  };

  // Of fresh cases, which had no part in choosing the rule.
  struct Evidence {
    int64_t inside = 0;
    int64_t inside_failed = 0;
    int64_t outside = 0;
    int64_t outside_passed = 0;
    std::string range;  // What they spanned: "rank 0 to 6, h 1 to 4,100, w 1 to 2,050".
  };

  std::string condition;  // Holds where some branch's does.
  std::vector<Branch> branches;
  Evidence evidence;
  int64_t experiments = 0;  // All the cases that the target ran for this.
  bool approximate = true;  // Some case went against the rule, or too few were tried.
  std::optional<Case> nearest_pass;
  std::string workaround;  // What `nearest_pass` changes: "layout tile in place of row_major".
};

// What `explain --json` prints.
Json ToJson(const Explanation& explanation);
Explanation ReadExplanation(const Field& field);

// A sentence or two for people, which say if the rule is only approximate.
std::string DescribeEvidence(const Explanation& explanation);

}  // namespace tilefuzz
