// Turns the outputs of a described op's Python reference into intervals, by its error models.
#pragma once

#include <vector>

#include "ops/described/op.h"
#include "ops/spec/reference.h"

namespace tilefuzz::described {

// Under these names a precision's overrides and approximations apply to all ops with that model.
inline constexpr std::string_view kSmoothOps = "Smooth";
inline constexpr std::string_view kSumOps = "Sum";

// Whether `name` is one of those two, and some output of the op has that model.
bool HasErrorModel(const Op& op, std::string_view name);

// One for each output. The call is valid. It fails, and says nothing about a target, if the
// reference is missing, raises, hangs, or returns other shapes than the signature has.
absl::StatusOr<std::vector<Expected>> ExpectedOutputs(const Op& op, const ReferenceInputs& in);

// Checks the shapes as ExpectedOutputs does.
absl::StatusOr<std::vector<OutputValues>> RunReference(const Op& op, const Call& call,
                                                       std::span<const InputValues> inputs,
                                                       Floats floats);

// A description may be stricter than its op, so a call counts as invalid only if this holds.
bool ReferenceRefuses(const Op& op, const Call& call);

// Of the first output that has a Sum.
Sums SumsOfCall(const Op& op, const Call& call, std::vector<Data> default_data);

}  // namespace tilefuzz::described
