// The modelled accelerator as a target.
#pragma once

#include <memory>

#include "device_model/faults.h"
#include "targets/target.h"

namespace tilefuzz {

// With `worker_seconds` it stands in for TTNN, so that `score` measures the triage that users get:
// it hides which programs ran or failed, and declares that it is a worker with that cost of a case.
std::unique_ptr<Target> MakeModelTarget(const Faults& faults = {},
                                        std::optional<double> worker_seconds = std::nullopt);

}  // namespace tilefuzz
