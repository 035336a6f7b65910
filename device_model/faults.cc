#include "device_model/faults.h"

#include <algorithm>
#include <vector>

namespace tilefuzz {

absl::StatusOr<Faults> Faults::FromNames(std::span<const std::string> names) {
  std::vector<std::string_view> known(kFaultCatalogue.size());
  std::ranges::transform(kFaultCatalogue, known.begin(), &FaultEntry::name);
  Faults faults;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) return Invalid(NotOneOf(name, known));
    faults.active_.set(found - known.begin());
  }
  return faults;
}

}  // namespace tilefuzz
