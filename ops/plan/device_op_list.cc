// Gathers the plans of the families that ops/CMakeLists.txt lists.
#include "ops/plan/device_op.h"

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
  };
  return families;
}

}  // namespace tilefuzz
