// Turns a step into a call and infers its output, by the op's rules and those common to all ops.
#pragma once

#include <vector>

#include "core/case/case.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {

// Spells out the arguments that have a fixed default.
void FillFixedDefaults(const OpSpec& op, Args& args);

// With all defaults filled in.
Call MakeCall(const OpSpec& op, const Step& step, std::vector<std::optional<TensorSpec>> inputs);

bool DTypeFits(DTypes allowed, DType dtype, DType previous);

struct Inferred {
  // With what the step asks for. Where it asks for no memory, DRAM or the host stands in for it,
  // and where it leaves the shards open, the same buffer interleaved.
  TensorSpec output;
  int64_t work = 0;
  DType natural_dtype = DType::kBfloat16;  // The dtype if the step requested none.
  bool exact = false;                      // As in OutputRole.
  std::vector<Inferred> later;             // Of an op that has several outputs.

  size_t count() const { return 1 + later.size(); }
  const Inferred& at(size_t i) const { return i == 0 ? *this : later.at(i - 1); }
};

// InvalidArgument if the call is invalid, Unimplemented if it is neither valid nor invalid, and
// OutOfRange if it is past a limit of ours. FailedPrecondition if it was read for another
// description of the op. Placement is not looked at.
absl::StatusOr<Inferred> Infer(const OpSpec& op, const Call& call);

// Also checks that the step names each output.
absl::StatusOr<Inferred> InferStep(const OpSpec& op, const Step& step, const Call& call);

// The spec with its shard shape filled in, if it is valid on the chip.
absl::StatusOr<TensorSpec> ResolvePlacement(TensorSpec spec, const Chip& chip);

// Of every output.
absl::Status CheckOutputPlacements(const Inferred& inferred, const Chip& chip);

// Whether the op takes the inputs that are on the host.
absl::Status CheckHostInputs(const OpSpec& op, const Call& call);

// For an input whose case gives none. Has no seed yet.
Data DefaultData(const OpSpec& op, const Call& call, size_t input);

// False if the input holds indices, and one lies outside what it indexes.
bool IndicesAreInside(const OpSpec& op, const Call& call, size_t input,
                      std::span<const double> values);

// The name of the input or the preallocated tensor into which the step writes that output, or
// empty.
std::string DestinationOf(const Step& step, const OpSpec& op, size_t output);

// One step of a case, as far as it can be known without a target.
struct TracedStep {
  const OpSpec* op = nullptr;
  Call call;
  absl::StatusOr<Inferred> inferred;

  // As if that output were the only one. The call is valid.
  TracedStep WithOutput(size_t i) const;
};

// The steps in order, up to and including the first whose output cannot be inferred.
std::vector<TracedStep> Trace(const Case& c);

// The specs of a step's inputs, from the case's tensors and the steps before it, which are
// inferred.
std::vector<std::optional<TensorSpec>> InputSpecs(const Case& c, const Step& step,
                                                  std::span<const TracedStep> earlier);

}  // namespace tilefuzz
