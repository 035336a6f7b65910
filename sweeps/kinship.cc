#include "sweeps/kinship.h"

#include <algorithm>

#include "ops/call.h"
#include "sweeps/symptom.h"

namespace tilefuzz {
namespace {

bool AreRefusedAlike(const Failure& a, const Failure& b) {
  return a.verdict.property == Property::kAcceptsValid && InSameWords(a.verdict, b.verdict);
}

// Only the model tells which programs ran, and its ops of one family share their plans.
bool IsPartOnModel(const Failure& part, const Failure& whole) {
  const Culprit culprit = CulpritOf(whole.verdict);
  if (FailingOp(part) == FailingOp(whole)) {
    if (culprit == Culprit::kKernel) return RanAllOf(whole.verdict, part.verdict);
    // A plan that goes wrong may stop early or late, but on the same path.
    return culprit == Culprit::kBudget || RanAllOf(part.verdict, whole.verdict) ||
           RanAllOf(whole.verdict, part.verdict);
  }
  if (AreRefusedAlike(part, whole)) return InSameFamily(part, whole);
  return (culprit == Culprit::kKernel || part.verdict.property == whole.verdict.property) &&
         !part.verdict.activity.programs.empty() && RanAllOf(whole.verdict, part.verdict);
}

// What spoils an input on its way back spoils such an output too. The model's downloads are plain,
// so there it takes an op that does no more than an upload does.
Kinship KinshipOfRoundTrip(const Failure& upload, const Failure& failure,
                           const TargetInfo& target) {
  const TracedStep step = Trace(failure.c)[failure.verdict.step];
  if (!step.inferred.ok() || upload.c.tensors.size() > 1) return Kinship::kNone;
  const TensorSpec& output = step.inferred->output;
  const TensorSpec& tensor = upload.c.tensors[0].spec;
  if (tensor.shape != output.shape || tensor.layout != output.layout) return Kinship::kNone;
  const bool in_shape = failure.verdict.property == Property::kShape;
  if (target.is_model) {
    const bool only_converts = step.op->exact && step.call.shape(0) == output.shape;
    return in_shape && only_converts ? Kinship::kPart : Kinship::kNone;
  }
  return in_shape || failure.verdict.property == Property::kValues ? Kinship::kPart
                                                                   : Kinship::kNone;
}

// All wrong values read alike, as do all crashes. In such words only a sibling, or an op that
// does next to nothing, is likely to share the bug. A refusal has the target's own words.
bool LooksAlike(const Failure& simpler, const Failure& failure, std::string_view plainest_op) {
  if (FailingOp(simpler) == FailingOp(failure)) {
    return simpler.verdict.property == failure.verdict.property;
  }
  return InSameWords(simpler.verdict, failure.verdict) &&
         (failure.verdict.property == Property::kAcceptsValid || InSameFamily(simpler, failure) ||
          FailingOp(simpler) == plainest_op);
}

}  // namespace

Culprit CulpritOf(const Verdict& verdict) {
  if (verdict.property == Property::kFits) return Culprit::kBudget;
  const bool in_kernel =
      verdict.property == Property::kTerminates || verdict.property >= Property::kMemorySafe;
  return in_kernel ? Culprit::kKernel : Culprit::kPlan;
}

std::string WithoutVariant(std::string_view program) {
  return std::string(program.substr(0, program.find('.')));
}

bool RanAllOf(const Verdict& whole, const Verdict& part) {
  return std::ranges::all_of(part.activity.programs, [&](const std::string& program) {
    return std::ranges::count(whole.activity.programs, WithoutVariant(program), WithoutVariant) > 0;
  });
}

bool RunsOtherKernels(const Verdict& candidate, const Verdict& failure) {
  return CulpritOf(failure) == Culprit::kKernel && !RanAllOf(failure, candidate);
}

bool InSameWords(const Verdict& a, const Verdict& b) {
  return a.property == b.property && WithoutNumbers(a.message) == WithoutNumbers(b.message);
}

bool InSameFamily(const Failure& a, const Failure& b) {
  return FindOp(FailingOp(a))->family == FindOp(FailingOp(b))->family;
}

Kinship KinshipOf(const Failure& simpler, const Failure& failure, const TargetInfo& target,
                  std::string_view plainest_op) {
  const Verdict& part = simpler.verdict;
  const Verdict& whole = failure.verdict;
  if (part.property != whole.property) {
    // The last two properties say only that something is wrong, so nothing is gained by them.
    if (part.property > Property::kValues) return Kinship::kNone;
    if (part.property == Property::kRoundTrip) return KinshipOfRoundTrip(simpler, failure, target);
  } else if (part.stage == "upload" && whole.stage != "upload") {
    if (whole.stage == "placement" || InSameWords(part, whole)) return Kinship::kSame;
  }
  if (CulpritOf(part) != CulpritOf(whole)) return Kinship::kNone;
  // On the model, ops that only move data are the stuff that the others are made of.
  if (target.is_model && FindOp(FailingOp(simpler))->exact && AreRefusedAlike(simpler, failure)) {
    return Kinship::kSame;
  }
  if (target.is_model && IsPartOnModel(simpler, failure)) return Kinship::kPart;
  // Whatever else is on its list, the model's plainest op is known.
  if (target.is_model) plainest_op = AllOps()[0].name;
  return LooksAlike(simpler, failure, plainest_op) ? Kinship::kLookalike : Kinship::kNone;
}

}  // namespace tilefuzz
