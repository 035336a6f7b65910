// Gathers the plans of the families that ops/CMakeLists.txt lists, and those of the shipped ops.
#include "ops/plan/device_op.h"
#include "ops/shipped_plans/plans.h"

namespace tilefuzz {

#define TILEFUZZ_FAMILY(family) \
  namespace family {            \
  DeviceFamily Plans();         \
  }
#include "families.inc"
#undef TILEFUZZ_FAMILY

std::span<const DeviceFamily> DeviceFamilies() {
  static const std::vector<DeviceFamily> families = {
#define TILEFUZZ_FAMILY(family) family::Plans(),
#include "families.inc"
#undef TILEFUZZ_FAMILY
      shipped_plans::SplitPlans(),     shipped_plans::TopKPlans(),
      shipped_plans::GatherPlans(),    shipped_plans::CumulativeSumPlans(),
      shipped_plans::BatchNormPlans(), shipped_plans::AttentionPlans(),
  };
  return families;
}

}  // namespace tilefuzz
