// The targets ttnn-dry (TTNN's mock device) and ttnn-sim, which run each case on its own chip.
#pragma once

#include <memory>

#include "targets/worker/worker_target.h"

namespace tilefuzz {

// TTNN reads which device to open once in a process, and keeps facts about it in globals. So each
// chip gets a worker of its own, when its first case comes. Shapes-only cases go to the mock device
// on ttnn-sim too, since the simulator would run their kernels.
absl::StatusOr<std::unique_ptr<Target>> StartCardlessTtnn(const WorkerOptions& options);

}  // namespace tilefuzz
