// All results of a run, as one value whose size does not grow with the number of cases. Results are
// added in index order, so the state does not depend on the number of jobs.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/version.h"
#include "sweeps/settings/suite.h"
#include "sweeps/tally/tally.h"
#include "triage/group/findings.h"

namespace tilefuzz {

// A saved case that missed its `expect`, or a case that passed when a known issue was written and
// now fails in that issue's way.
struct UnexpectedCase {
  int64_t index = 0;
  std::string name;
  std::string reason;
  Outcome outcome = Outcome::kPass;
  bool lacks_op = false;

  // If false, it is unknown whether the target meets the expectation.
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
  // As reported by the target. Empty until it has started.
  std::string target;
  std::string target_version;
  std::string device_chip;  // Only if the cases were drawn for it in place of the default.
  std::vector<std::string> ops;

  uint64_t seed = 0;        // Differs between the suites of a run.
  std::string first_cases;  // A hash of the first cases, which depend on the target's claims.

  int64_t next_index = 0;
  bool searched = false;
  bool finished = false;    // Its failures were triaged too, as far as time allowed.
  std::string stop_reason;  // Why it could not start, or stopped early.
  Tally tally;
  std::vector<Symptom> symptoms;  // By their first case.
  std::vector<UnexpectedCase> misses;
  std::vector<FixedIssue> fixed;
};

bool OnSameTarget(const SuiteState& a, const SuiteState& b);

struct RunState {
  std::string release = std::string(kVersion);  // Another release may draw other cases.
  std::string program = "tilefuzz";             // As it was called, for the commands that we print.
  uint64_t seed = 0;
  int shard_count = 1;
  std::set<int> shards = {1};  // The run shards included: one, unless merged.
  std::vector<SuiteState> suites;

  Tally Total() const;
  bool finished() const;
  std::vector<int> MissingShards() const;
  // Suites with no time budget go first, so that the others can share the time left.
  std::vector<size_t> SuitesInSearchOrder() const;
};

// The findings of all suites: new, then known, then fixed, each group by harm and then simplest
// first.
std::vector<Finding> FindingsOf(const RunState& state);

// Whether there is a new finding, or a saved case that was checked and missed its expectation.
bool FailsTheGate(const RunState& state);

// The command that replays a finding, whose run is in `folder`.
std::string ReplayCommand(const RunState& state, const Finding& finding,
                          const std::filesystem::path& folder);

// state.json.
Json ToJson(const RunState& state);
absl::StatusOr<RunState> ParseRunState(std::string_view text);

}  // namespace tilefuzz
