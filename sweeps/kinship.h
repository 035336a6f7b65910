// What the verdicts of two failures say about whether they can have one cause.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sweeps/lab.h"

namespace tilefuzz {

// One mistake breaks now this property and now that, but seldom those of two culprits.
enum class Culprit : uint8_t { kPlan, kBudget, kKernel };
Culprit CulpritOf(const Verdict& verdict);

// "reduce" for "reduce.w" and "reduce.h": the variants of a program share most of their code.
std::string WithoutVariant(std::string_view program);
// Whether each program that ran for `part` also ran, in some variant, for `whole`.
bool RanAllOf(const Verdict& whole, const Verdict& part);

// Wrong values read alike whatever their cause, so a candidate that fails in a kernel after running
// a program that `failure` did not may well have met another bug.
bool RunsOtherKernels(const Verdict& candidate, const Verdict& failure);

bool InSameWords(const Verdict& a, const Verdict& b);
bool InSameFamily(const Failure& a, const Failure& b);

// The closer it is, the less evidence it takes that the two are one bug.
enum class Kinship : uint8_t {
  kNone,
  kLookalike,  // They only fail alike.
  kPart,       // All that the simpler one did, the other did too.
  kSame,       // The same tensor is mishandled on its way in and out, or in the same words.
};

// `simpler` was made from `failure`.
Kinship KinshipOf(const Failure& simpler, const Failure& failure, const TargetInfo& target,
                  std::string_view plainest_op);

}  // namespace tilefuzz
