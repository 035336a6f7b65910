// All that a run has learnt, as one value whose size does not grow with the number of cases.
// Results are folded into it in index order, so it does not depend on the number of jobs.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/version.h"
#include "sweeps/findings.h"
#include "sweeps/suite.h"
#include "sweeps/tally.h"

namespace tilefuzz {

// A saved case that did not do what it expects to.
struct Miss {
  int64_t index = 0;
  std::string name;
  std::string reason;
  Outcome outcome = Outcome::kPass;
  bool lacks_op = false;

  // If not, nothing is known of whether the target would meet the expectation.
  bool was_checked() const { return outcome != Outcome::kError && !lacks_op; }
};

// A known issue whose case no longer fails.
struct FixedIssue {
  std::string id;
  std::string link;
  Failure was;
};

struct SuiteState {
  // A target that puts something new into each message must not fill the memory or the disk.
  static constexpr size_t kMostSymptoms = 1000;
  static constexpr size_t kMostMisses = 1000;

  Suite settings;
  std::map<std::string, std::string> hashes;  // Of the files that the settings name.
  // As the target says of itself. Empty until it has started.
  std::string target;
  std::string target_version;
  std::string device_chip;  // Only if the cases were drawn for it in place of the default.
  std::vector<std::string> ops;

  int64_t next_index = 0;
  bool finished = false;  // Triage included.
  Tally tally;
  std::vector<Symptom> symptoms;  // By their first case.
  std::vector<Miss> misses;
  std::vector<FixedIssue> fixed;
};

struct RunState {
  std::string release = std::string(kVersion);  // Another may draw other cases.
  std::string program = "tilefuzz";             // As it was called, for the commands that we print.
  uint64_t seed = 0;
  int shard_count = 1;
  std::set<int> shards = {1};  // Those that it holds: one, unless it was merged.
  std::vector<SuiteState> suites;

  Tally Total() const;
  bool finished() const;
  std::vector<int> MissingShards() const;
};

// Of all suites: the new ones, the known and the fixed, and of each the simplest first.
std::vector<Finding> FindingsOf(const RunState& state);

// Whether there is a new finding, or a saved case that was checked and missed its expectation.
bool FailsTheGate(const RunState& state);

// Unavailable if the run, or one of its suites, really checked nothing or could judge no value, or
// if a saved case could not be checked. A suite may have had no case at all, as when a shard gets
// none of a corpus.
absl::Status CheckSomethingWasChecked(const RunState& state);

// The command that replays a finding, whose run is in `folder`.
std::string ReplayCommand(const RunState& state, const Finding& finding,
                          const std::filesystem::path& folder);

// state.json.
Json ToJson(const RunState& state);
absl::StatusOr<RunState> ParseRunState(std::string_view text);

}  // namespace tilefuzz
