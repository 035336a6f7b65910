// The shipped ops that the device model has. With them, several outputs and described ops are
// tested with values where there is no TTNN.
#pragma once

#include "ops/plan/device_op.h"

namespace tilefuzz::shipped_plans {

DeviceFamily SplitPlans();
DeviceFamily TopKPlans();
DeviceFamily GatherPlans();
DeviceFamily CumulativeSumPlans();
DeviceFamily BatchNormPlans();
DeviceFamily AttentionPlans();

}  // namespace tilefuzz::shipped_plans
