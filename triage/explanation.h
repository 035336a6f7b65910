// What experiments showed about a failure: the changes that cure it, and its rule if it has one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/case/case.h"
#include "core/json.h"

namespace tilefuzz {

// In a rule, besides its op.
inline constexpr int kMostConditions = 4;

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
    std::string range;          // What they spanned: "rank 0 to 6, h 1 to 4,100, w 1 to 2,050".
    int64_t inside_hidden = 0;  // More cases inside, which failed in other ways.
    int64_t missed = 0;         // Failures outside the rule, among all the experiments.
  };

  bool has_rule() const { return !condition.empty(); }

  // Holds where some branch's does. Empty, with no branches or evidence, unless fresh cases have
  // confirmed a short rule.
  std::string condition;
  std::vector<Branch> branches;
  Evidence evidence;
  int64_t experiments = 0;  // All the cases that the target ran for this.
  bool approximate = true;  // No rule, or some case went against it, or too few were tried.
  std::optional<Case> nearest_pass;
  std::string workaround;  // What `nearest_pass` changes: "layout tile in place of row_major".
  // Of single changes to the shrunk case: those that cure it, worded like `workaround`, and the
  // fields of which every change still failed.
  std::vector<std::string> cures;
  std::vector<std::string> irrelevant;
  bool on_mock_device = false;  // The experiments ran there, and not on the target's own device.
};

// What `explain --json` prints.
Json ToJson(const Explanation& explanation);
// A rule that an earlier release saved is kept only if it is short and exact.
Explanation ReadExplanation(const Field& field);

// How many conditions the text of a rule has, besides its op.
int ConditionsInText(std::string_view rule);

// For people: how the rule was tested, or with no rule, what is known for sure.
std::string DescribeEvidence(const Explanation& explanation);

}  // namespace tilefuzz
