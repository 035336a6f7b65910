// The names by which a flag, a sweep or a known issue asks for a target.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "core/file.h"
#include "core/status.h"

namespace tilefuzz {

inline constexpr std::string_view kModelTarget = "model";

inline bool IsPythonFile(std::string_view target) { return HasExtension(target, ".py"); }

// It must be a .py file, or the name of a target that comes with tilefuzz.
inline absl::Status CheckTargetName(std::string_view target) {
  constexpr std::array<std::string_view, 6> kNames = {kModelTarget, "torch",    "ttnn",
                                                      "ttnn-dry",   "ttnn-sim", "FILE.py"};
  if (IsPythonFile(target) || std::ranges::count(kNames, target) > 0) return absl::OkStatus();
  return Invalid(NotOneOf(target, kNames));
}

}  // namespace tilefuzz
