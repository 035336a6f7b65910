// Which faults of the catalogue are switched on.
#pragma once

#include <bitset>
#include <span>
#include <string>
#include <string_view>

#include "core/status.h"
#include "device_model/fault_catalogue.h"

namespace tilefuzz {

// Made from a name while compiling: a name that is not in the catalogue does not compile.
class Fault {
 public:
  consteval Fault(const char* name) {  // NOLINT(google-explicit-constructor)
    while (kFaultCatalogue.at(index_).name != name) ++index_;
  }

  size_t index() const { return index_; }

 private:
  size_t index_ = 0;
};

class Faults {
 public:
  static absl::StatusOr<Faults> FromNames(std::span<const std::string> names);

  bool on(Fault fault) const { return active_[fault.index()]; }

 private:
  std::bitset<kFaultCatalogue.size()> active_;
};

}  // namespace tilefuzz
