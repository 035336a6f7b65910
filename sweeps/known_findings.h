// Between findings and known issues: which of these are fixed, and the entries for new ones.
#pragma once

#include <string>
#include <vector>

#include "sweeps/run_state.h"
#include "sweeps/triage.h"

namespace tilefuzz {

// Replays the case of each known issue that is about the suite's ops, and that no failure has met.
std::vector<FixedIssue> FindFixedIssues(const LiveSuite& suite, std::span<const Symptom> symptoms,
                                        const RunListener& listener);

// Sets the cover of each new symptom, which is the condition that `known add` will write for it:
// its ops, and those clauses of its finding's rule that all its sightings meet.
void CoverSymptoms(const LiveSuite& suite, std::vector<Symptom>& symptoms);

// One for each member, so that the same run would now be green.
absl::StatusOr<std::vector<KnownIssue>> EntriesFor(const RunState& state, const Finding& finding,
                                                   const std::string& link);

}  // namespace tilefuzz
