// How much a failure matters to a user of the op.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/case/case.h"
#include "properties/verdict.h"

namespace tilefuzz {

// The worst first.
enum class Harm : uint8_t {
  kWrongResult,
  kCrashOrHang,
  kValidCallRefused,
  kRequestIgnored,
  kOnInvalidOrEmptyInput,
};

constexpr std::array<std::string_view, 5> EnumNames(Harm) {
  return {"wrong result", "crash or hang", "valid call refused", "request ignored",
          "invalid or empty input"};
}

// Of the property alone, as if the call were valid.
Harm HarmOf(Property broken);

Harm HarmOf(const Case& c, const Chip& chip, const Verdict& failed);

// Whether a case that broke `before` shows a new bug by breaking `now`: another property, which
// harms at least as much.
bool IsNewHarm(Property before, Property now);

// Whether the step at which the case ended, and those before it, are valid.
bool EndedOnValidCall(const Case& c, const Chip& chip, const Verdict& verdict);

}  // namespace tilefuzz
