// The modelled accelerator as a target.
#pragma once

#include <memory>

#include "device_model/faults.h"
#include "targets/target.h"

namespace tilefuzz {

std::unique_ptr<Target> MakeModelTarget(const Faults& faults = {});

}  // namespace tilefuzz
