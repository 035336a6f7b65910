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

// Sets the cover of each new symptom: its finding's rule, less the clauses that a sighting breaks.
void CoverSymptoms(const LiveSuite& suite, std::vector<Symptom>& symptoms);

// One for each member, so that the same run would now be green.
absl::StatusOr<std::vector<KnownIssue>> EntriesFor(const RunState& state, const Finding& finding,
                                                   const std::string& link);

}  // namespace tilefuzz
