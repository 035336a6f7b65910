// Marks the invalid calls that torch carries out all the same, such as a slice past the end, which
// it clamps. A target that follows torch is not wrong on them, so it is not given them.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/cord.h"

namespace tilefuzz {

inline constexpr char kTorchAcceptsPayload[] = "tilefuzz/torch-accepts";

inline absl::Status ThoughTorchAccepts(absl::Status invalid) {
  invalid.SetPayload(kTorchAcceptsPayload, absl::Cord());
  return invalid;
}

inline bool TorchAccepts(const absl::Status& invalid) {
  return invalid.GetPayload(kTorchAcceptsPayload).has_value();
}

}  // namespace tilefuzz
