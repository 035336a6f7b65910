// Copies of a drawn case at other sizes. On a target that compiles kernels, many of them need no
// new ones, and so cost a small part of what the case did.
#pragma once

#include <cstdint>
#include <optional>

#include "generators/edits/nearby.h"
#include "generators/generator.h"

namespace tilefuzz {

// A case has this many, numbered from 1. The kinds of resizing take turns.
inline constexpr int kResizedCases = 12 * kResizings;

inline Resizing ResizingOf(int number) { return static_cast<Resizing>((number - 1) % kResizings); }

// A valid case that meets the settings, and that the target supports if it does `drawn`. It is a
// pure function of its arguments. Absent if that resizing gives none, or changes nothing.
std::optional<Case> ResizedCase(const GeneratorSettings& settings, const Case& drawn, uint64_t seed,
                                int64_t index, int number);

}  // namespace tilefuzz
