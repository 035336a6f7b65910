// Concat on the device model: a program for each input, which writes its part of the output.
#pragma once

#include "ops/plan/device_op.h"

namespace tilefuzz::movement {

Tensor RunConcat(const DeviceCall& call);

}  // namespace tilefuzz::movement
