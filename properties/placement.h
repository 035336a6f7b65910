// The two properties about placement: `spec` and `fits`.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/tensor/chip.h"
#include "ops/spec/call.h"
#include "properties/verdict_builder.h"
#include "targets/target.h"

namespace tilefuzz {

struct SpecError {
  std::string message;
  std::string detail;
};

// If the step leaves the shards to the op, and its inputs' shards have one orientation.
std::optional<Orientation> OrientationToKeep(const TracedStep& step);

// What is wrong with the placement of a step's output, if anything. `step.call.memory` is resolved.
std::optional<SpecError> CheckOutputSpec(const TracedStep& step, const Shape& shape,
                                         const Description::Placement& placement,
                                         const TargetInfo& target, const Chip& chip);

// `alive` are all of the case's tensors so far.
MustFit WhereCallMustFit(const TracedStep& step, std::span<const TensorSpec> alive,
                         const TargetInfo& target, const Chip& chip);
MustFit WhereUploadMustFit(const TensorSpec& tensor, std::span<const TensorSpec> alive,
                           const Chip& chip);

}  // namespace tilefuzz
