// What the features of a step say about the values in its tensors.
#pragma once

#include <cstdint>

#include "features/features.h"

namespace tilefuzz {

// Whether the recipe gives only values of that sign.
bool OneSigned(const Data& data, double sign);

// How large the recipes of the case let a value be, roughly.
MaybeValue LargestValue(const StepView& step);
MaybeValue FiniteData(const StepView& step);

enum class ValueClass : uint8_t { kZero, kNegative, kNonFinite };

// Both count only values that follow from the case's own tensors in one step, and so give 0 for
// what an earlier step made. They are missing where that would take long. The tensor exists.
MaybeValue CountInInput(const StepView& step, size_t input, ValueClass counted);
MaybeValue CountInOutput(const StepView& step, ValueClass counted);

}  // namespace tilefuzz
