// The targets ttnn, ttnn-dry (TTNN's mock device) and ttnn-sim.
#pragma once

#include <memory>

#include "targets/worker/worker_target.h"

namespace tilefuzz {

// TTNN reads which device to open once in a process, and keeps facts about it in globals. So each
// device gets a worker of its own, when it is first needed. Without a card, each case runs on its
// own chip, and shapes-only cases go to the mock device on ttnn-sim too, since the simulator would
// run their kernels.
absl::StatusOr<std::unique_ptr<Target>> StartTtnn(const WorkerOptions& options);

}  // namespace tilefuzz
