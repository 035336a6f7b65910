#include "properties/transcript.h"

#include <algorithm>
#include <limits>

#include "core/tensor/number_format.h"
#include "properties/compare/compare.h"
#include "properties/compare/mismatch.h"

namespace tilefuzz {
namespace {

double OtherPadding(const Input& input, const Precision& precision) {
  if (input.padding != 0) return 0;
  if (IsInteger(input.spec.dtype)) return 101;
  return precision.special_values ? std::numeric_limits<double>::quiet_NaN() : 1000;
}

std::optional<Divergence> CompareWithFirstRun(const HeldTensor& first, const PackedTensor& second) {
  if (second.shape() != first.values.shape()) {
    return Divergence{
        first.step, {}, Cat("shape ", first.values.shape(), " became ", second.shape())};
  }
  std::vector<int64_t> changed = Differences(first.values, second);
  std::erase_if(changed, [&](int64_t i) {
    const bool only_wrapped =
        IsInteger(first.spec.dtype) && RoundTo(first.spec.dtype, second[i]) == first.values[i];
    return only_wrapped || std::ranges::binary_search(first.undetermined, i);
  });
  if (changed.empty()) return std::nullopt;
  return Divergence{first.step,
                    {},
                    Cat(changed.size(), " of ", second.size(), " elements changed\n",
                        DescribeMismatch(changed, first.values, second, first.spec)),
                    MapWrongElements(first.name, first.spec, changed)};
}

enum class Change : uint8_t { kNothing, kPadding, kPreallocation };

Answer<Handle> UploadAgain(const HeldTensor& held, Change change, Target& target) {
  Input input = std::get<Input>(held.origin);
  const double other = OtherPadding(input, target.info().precision);
  if (change == Change::kPadding) input.padding = other;
  if (change != Change::kPreallocation || !held.is_preallocated)
    return target.Upload(input, held.values);
  input.data = ConstantData(input.padding = other);
  return target.Upload(input, MakePackedTensor(input.spec.shape, input.spec.dtype, input.data));
}

// `handles` are those of the transcript's tensors so far.
Answer<Handle> CallAgain(const Step& step, const Transcript& transcript,
                         std::span<const Handle> handles, Target& target) {
  std::vector<std::optional<Handle>> inputs(step.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (const HeldTensor* read = FindHeld(transcript, step.inputs[i])) {
      inputs[i] = handles[read - transcript.data()];
    }
  }
  return target.Call(step, inputs);
}

std::optional<Divergence> Rerun(const Transcript& transcript, Target& target,
                                const CaseOptions& options, Change change) {
  if (std::optional<Problem> problem = target.BeginCase(options)) return Divergence{0, problem};
  std::vector<Handle> handles;
  for (const HeldTensor& held : transcript) {
    const Step* const step = std::get_if<Step>(&held.origin);
    Answer<Handle> handle = step == nullptr    ? UploadAgain(held, change, target)
                            : held.output == 0 ? CallAgain(*step, transcript, handles, target)
                                               : HandleAfter(handles.back(), 1);
    if (!handle.ok()) return Divergence{held.step, handle.problem()};
    handles.push_back(*handle);
    if (step == nullptr) continue;
    Answer<PackedTensor> values = target.Download(*handle);
    if (!values.ok()) return Divergence{held.step, values.problem()};
    if (auto divergence = CompareWithFirstRun(held, *values)) return divergence;
    // Later steps may compute anything from undetermined elements.
    if (!held.undetermined.empty() && !target.info().repeats_undetermined_values) break;
  }
  return std::nullopt;
}

}  // namespace

const HeldTensor* FindHeld(const Transcript& transcript, std::string_view name) {
  const auto found = std::ranges::find(transcript, name, &HeldTensor::name);
  return found == transcript.end() ? nullptr : &*found;
}

bool HasPadding(const TensorSpec& spec) {
  return PaddedShapeOf(spec).elements() > spec.shape.elements();
}

std::optional<Divergence> RerunWithOtherPadding(const Transcript& transcript, Target& target,
                                                const CaseOptions& options) {
  return Rerun(transcript, target, options, Change::kPadding);
}

std::optional<Divergence> RerunWithOtherPreallocation(const Transcript& transcript, Target& target,
                                                      const CaseOptions& options) {
  return Rerun(transcript, target, options, Change::kPreallocation);
}

std::optional<Divergence> RerunWithoutCache(const Transcript& transcript, Target& target,
                                            CaseOptions options) {
  options.program_cache = false;
  return Rerun(transcript, target, options, Change::kNothing);
}

}  // namespace tilefuzz
