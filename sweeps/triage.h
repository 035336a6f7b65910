// After the search: each new symptom is confirmed in a fresh worker, shrunk and taken to its root,
// and then each cause is explained.
#pragma once

#include <functional>
#include <vector>

#include "sweeps/live_suite.h"
#include "sweeps/symptom.h"

namespace tilefuzz {

// Is asked from any thread whether to stop. Is told by one thread at a time that the state has
// changed and is whole; an error from that ends the work.
struct RunListener {
  std::function<bool()> interrupted = [] { return false; };
  std::function<absl::Status()> on_progress = [] { return absl::OkStatus(); };
};

// Does what is still to do, so it may be called again after an interruption. Work that was cut
// short is not kept, since a resumed run must arrive at what an unbroken one does.
absl::Status Triage(std::vector<Symptom>& symptoms, const LiveSuite& suite,
                    const RunListener& listener);

// After triage: finds the rule of each cause, the simplest first, with about as many experiments in
// all as the search had `cases`. It may be called again likewise.
absl::Status ExplainCauses(std::vector<Symptom>& symptoms, const LiveSuite& suite, int64_t cases,
                           const RunListener& listener);

}  // namespace tilefuzz
