// The one test of whether two failures are the same bug. Shrinking, grouping, suites and `diff` all
// use it. Equal ids, properties or messages alone prove nothing, since all wrong values have the
// same message.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "triage/context.h"
#include "triage/explanation.h"

namespace tilefuzz {

// What one of the changes of generators/edits/probes.h did to a failure. If the case then failed in
// another way, the effect is unknown.
enum class Effect : uint8_t { kUnknown, kCures, kKeeps };
using Effects = std::vector<Effect>;

// `run` gives nothing once there is no more time or budget.
Effects RunProbes(const Failure& failure, const Chip& chip,
                  const std::function<std::optional<Verdict>(const Case&)>& run);

// A failure, and what else is known of it.
struct Observed {
  const Failure& failure;
  std::optional<Effects> effects;  // Absent if it was not triaged; empty if no probe was run.
  const Explanation* rule = nullptr;
};

// How the first of the two failures came about.
struct Derivation {
  enum class Kind : uint8_t {
    kNone,    // Independently of the second.
    kShrunk,  // By simplifying the second's case. Its signature must stay.
    kMoved,   // The same, but perhaps to another op or signature.
  };

  Kind kind = Kind::kNone;
  const TargetInfo* target = nullptr;  // For kMoved.
};

// kMaybe if only the probes' effects could decide, and they are not known.
enum class BugMatch : uint8_t { kDifferent, kMaybe, kSame };

BugMatch MatchBugs(const Observed& a, const Observed& b, const Derivation& derivation = {});

// Whether the message is particular to its cause, as the text of a refusal is.
bool NamesItsCause(const Verdict& verdict);

// Whether a kernel broke the property, and not the op's plan or its use of memory.
bool FailsInKernel(const Verdict& verdict);

// If it fails in a kernel after running a program that `failure` did not, it may be another bug.
bool RunsOtherKernels(const Verdict& candidate, const Verdict& failure);

}  // namespace tilefuzz
