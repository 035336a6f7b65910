// What is asked of a drawn or edited case before it is used.
#pragma once

#include <cstdint>
#include <string>

#include "core/case/case.h"
#include "core/status.h"

namespace tilefuzz {

// OK if every tensor and step is valid on the chip; else the error of the first that is not.
absl::Status Validity(const Case& c, const Chip& chip);

// Among its inputs, or as the output of its last step.
bool HasEmptyTensor(const Case& c);

// Whether they differ at most in what their tensors and their padding hold.
bool HaveSameCalls(const Case& a, const Case& b);

// What a case with values may cost beyond its elements: the ops work on tiles however few elements
// these hold, and a matmul does many multiply-adds for each.
inline constexpr int64_t kPaddedPerElement = 4;
inline constexpr int64_t kWorkPerElement = 64;

// The elements of the largest tensor, or what padding or arithmetic costs if that is more.
int64_t EffortOf(const Case& c);

// Gives the step as many outputs as its op has.
void NameOutputs(Case& c, size_t step);

// The first of a, b, c, ... that the case does not use, after `skipped` such names.
std::string UnusedName(const Case& c, int skipped = 0);

}  // namespace tilefuzz
