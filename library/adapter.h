// Adapts a target of the public header to the internal Target interface.
#pragma once

#include "targets/target.h"
#include "tilefuzz/tilefuzz.h"

namespace tilefuzz_v1 {

// The result refers to `target`. Fails if its claims are bad.
absl::StatusOr<std::unique_ptr<tilefuzz::Target>> Adapt(AnyTarget& target, bool trace);

}  // namespace tilefuzz_v1
