// All that a run has learnt, as one value whose size does not grow with the number of cases.
// Results are folded into it in index order, so it does not depend on the number of jobs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/json.h"
#include "sweeps/confirm.h"
#include "sweeps/coverage.h"
#include "sweeps/shrink.h"

namespace tilefuzz {

struct CaseResult {
  int64_t index = 0;
  Case c;
  Verdict verdict;
  std::vector<int64_t> earlier;  // If it failed in a worker: the cases that this had just run.
};

// The failures of one signature.
struct Finding {
  // Shrinking several and keeping the simplest steps around most local minima.
  static constexpr size_t kKeptCases = 4;

  std::string id;
  int64_t count = 0;
  std::vector<CaseResult> first_cases;
  Failure best;  // The first, until it has been shrunk.
  Confirmation confirmation = {Reproduces::kNotTried};

  const std::string& op() const { return best.c.steps[best.verdict.step].op; }
  // Relative to the run's folder.
  std::string path() const { return "findings/" + id + ".json"; }
  // The earlier cases and then this one, if it needs them.
  std::string sequence_path() const { return "findings/" + id + ".sequence.jsonl"; }
};

// How many of the cases that passed with values were of the kinds in which bugs hide.
struct HardCases {
  int64_t passed_with_values = 0;
  int64_t unaligned = 0;
  int64_t sharded = 0;
  int64_t multi_core = 0;
  int64_t chains = 0;
};

struct RunState {
  // A target that puts something new into each message must not fill the memory or the disk.
  static constexpr size_t kMostFindings = 1000;
  static constexpr size_t kMostKindsOfError = 20;

  struct Errors {
    int64_t count = 0;
    int64_t first_case = 0;
    std::string message;
  };

  // Returns the finding if it is new.
  Finding* Fold(CaseResult result, bool with_values);
  int64_t count(Outcome outcome) const { return outcomes[static_cast<size_t>(outcome)]; }

  uint64_t seed = 0;
  std::string target;
  std::string target_version;
  std::vector<std::string> faults;
  std::vector<std::string> ops;
  double seconds = 0;

  int64_t cases = 0;
  int64_t really_checked = 0;
  std::array<int64_t, EnumNames(Outcome()).size()> outcomes{};
  HardCases hard;
  Coverage coverage;
  int64_t judged_elements = 0;
  int64_t undetermined_elements = 0;
  std::map<std::string, int64_t> variants;  // The cases in which each program ran.
  std::vector<Finding> findings;            // As they were found; once shrunk, the simplest first.
  std::map<std::string, Errors> errors;     // By their message without its numbers.
};

// summary.json.
Json SummaryOf(const RunState& state);

}  // namespace tilefuzz
