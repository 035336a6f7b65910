#include "triage/same_bug.h"

#include <algorithm>

#include "features/conditions.h"
#include "generators/edits/probes.h"
#include "generators/shrink/simpler_ops.h"
#include "ops/spec/call.h"
#include "properties/stable_words.h"

namespace tilefuzz {
namespace {

// What the probes must still show, given the two verdicts, for the bugs to count as the same.
enum class Proof : uint8_t {
  kImpossible,
  kSameCures,        // They only look alike. The same probes, at least one, must cure both.
  kCuresOfPart,      // The second ran the first's code. What cures the first must cure it too.
  kNoContradiction,  // They fail the same way in one op. No probe may cure only one.
  kNone,
};

// One bug may break several properties, but seldom those of two layers.
enum class Layer : uint8_t { kPlan, kMemoryUse, kKernel };

Layer FailingLayer(const Verdict& verdict) {
  if (verdict.property == Property::kFits) return Layer::kMemoryUse;
  return FailsInKernel(verdict) ? Layer::kKernel : Layer::kPlan;
}

// "reduce" for "reduce.w" and "reduce.h": the variants of a program share most of their code.
std::string_view WithoutVariant(std::string_view program) {
  return program.substr(0, program.find('.'));
}

// Whether each program that ran for `part` also ran, in some variant, for `whole`.
bool RanAllOf(const Verdict& whole, const Verdict& part) {
  return std::ranges::all_of(part.activity.programs, [&](const std::string& program) {
    return std::ranges::count(whole.activity.programs, WithoutVariant(program), WithoutVariant) > 0;
  });
}

bool HaveSameMessage(const Verdict& a, const Verdict& b) {
  return a.property == b.property && StableWords(a.message) == StableWords(b.message);
}

bool InSameFamily(const Failure& a, const Failure& b) {
  return FindOp(FailingOp(a))->family == FindOp(FailingOp(b))->family;
}

bool AreRefusedAlike(const Failure& a, const Failure& b) {
  return a.verdict.property == Property::kAcceptsValid && HaveSameMessage(a.verdict, b.verdict);
}

// For a target that reports its programs: whether `whole` ran the code in which `part` failed.
bool RanTheSameCode(const Failure& part, const Failure& whole) {
  const Layer layer = FailingLayer(whole.verdict);
  if (FailingOp(part) == FailingOp(whole)) {
    if (layer == Layer::kKernel) return RanAllOf(whole.verdict, part.verdict);
    // A plan that goes wrong may stop early or late, but on the same path.
    return layer == Layer::kMemoryUse || RanAllOf(part.verdict, whole.verdict) ||
           RanAllOf(whole.verdict, part.verdict);
  }
  if (AreRefusedAlike(part, whole)) return InSameFamily(part, whole);
  return (layer == Layer::kKernel || part.verdict.property == whole.verdict.property) &&
         !part.verdict.activity.programs.empty() && RanAllOf(whole.verdict, part.verdict);
}

// A download bug also corrupts outputs of that shape and layout.
bool IsPartOfOutput(const Failure& round_trip, const Failure& failure) {
  const TracedStep step = Trace(failure.c)[failure.verdict.step];
  if (!step.inferred.ok() || round_trip.c.tensors.size() > 1) return false;
  const TensorSpec& output = step.inferred->output;
  const TensorSpec& tensor = round_trip.c.tensors[0].spec;
  if (tensor.shape != output.shape || tensor.layout != output.layout) return false;
  return failure.verdict.property == Property::kShape ||
         failure.verdict.property == Property::kValues;
}

// All wrong values have the same message, as do all crashes. So such a message links an op only to
// its own family, or to the simplest op. A refusal's message is specific, and links any two ops.
bool LooksAlike(const Failure& simpler, const Failure& failure, std::string_view simplest_op) {
  if (FailingOp(simpler) == FailingOp(failure)) {
    return simpler.verdict.property == failure.verdict.property;
  }
  return HaveSameMessage(simpler.verdict, failure.verdict) &&
         (failure.verdict.property == Property::kAcceptsValid || InSameFamily(simpler, failure) ||
          FailingOp(simpler) == simplest_op);
}

Proof ProofNeededForMove(const Failure& simpler, const Failure& failure,
                         const Derivation& derivation) {
  const TargetInfo& target = *derivation.target;
  const Verdict& part = simpler.verdict;
  const Verdict& whole = failure.verdict;
  if (part.property != whole.property) {
    // A second run that differs says less than the failure at hand does.
    if (IsCheckedByRerun(*part.property)) return Proof::kImpossible;
    if (part.property == Property::kRoundTrip) {
      return IsPartOfOutput(simpler, failure) ? Proof::kCuresOfPart : Proof::kImpossible;
    }
  } else if (part.stage == "upload" && whole.stage != "upload") {
    if (whole.stage == "placement" || HaveSameMessage(part, whole)) return Proof::kNone;
  }
  if (FailingLayer(part) != FailingLayer(whole)) return Proof::kImpossible;

  if (target.reports_programs && RanTheSameCode(simpler, failure)) return Proof::kCuresOfPart;
  const std::string& simplest_op = *std::ranges::min_element(
      target.ops, {}, [](const std::string& op) { return OpComplexity(*FindOp(op)); });
  return LooksAlike(simpler, failure, simplest_op) ? Proof::kSameCures : Proof::kImpossible;
}

// Ops of one family with the same message, which are both refused or ran the same programs.
bool AreAlikeAsDrawn(const Failure& a, const Failure& b) {
  if (a.verdict.property != b.verdict.property || !InSameFamily(a, b)) return false;
  const bool ran_alike = !a.verdict.activity.programs.empty() &&
                         !b.verdict.activity.programs.empty() &&
                         (RanAllOf(a.verdict, b.verdict) || RanAllOf(b.verdict, a.verdict));
  return (ran_alike || a.verdict.property == Property::kAcceptsValid) &&
         HaveSameMessage(a.verdict, b.verdict);
}

// Padding that leaks gives wrong values if it is dirty, and depends on it if it is clean.
bool MayBeOneLeak(const Verdict& a, const Verdict& b) {
  const auto [first, second] = std::minmax(*a.property, *b.property);
  return first == Property::kValues && second == Property::kPaddingIndependent;
}

bool RulesOut(const Explanation* rule, const Failure& failure) {
  if (rule == nullptr || rule->approximate) return false;
  const absl::StatusOr<Expression> condition = ParseCondition(rule->condition);
  return condition.ok() && !HoldsAt(*condition, failure.c, failure.verdict.step);
}

Proof ProofNeededForPair(const Observed& a, const Observed& b) {
  const Verdict& x = a.failure.verdict;
  const Verdict& y = b.failure.verdict;
  const bool in_one_stage = WithoutVariant(x.stage) == WithoutVariant(y.stage);
  if (in_one_stage && HaveSameMessage(x, y)) {
    if (NamesItsCause(x) || ToString(a.failure.c) == ToString(b.failure.c)) return Proof::kNone;
  } else if (!in_one_stage || !MayBeOneLeak(x, y)) {
    const bool may_be = !a.effects && !b.effects && AreAlikeAsDrawn(a.failure, b.failure);
    return may_be ? Proof::kSameCures : Proof::kImpossible;
  }
  const bool apart = RulesOut(a.rule, b.failure) || RulesOut(b.rule, a.failure);
  return apart ? Proof::kImpossible : Proof::kNoContradiction;
}

Proof ProofNeeded(const Observed& a, const Observed& b, const Derivation& derivation) {
  if (!a.failure.verdict.failed()) return Proof::kImpossible;
  if (derivation.kind == Derivation::Kind::kNone) return ProofNeededForPair(a, b);
  if (derivation.kind == Derivation::Kind::kMoved) {
    return ProofNeededForMove(a.failure, b.failure, derivation);
  }
  const bool is_same = Signature(a.failure.verdict) == Signature(b.failure.verdict) &&
                       !RunsOtherKernels(a.failure.verdict, b.failure.verdict);
  return is_same ? Proof::kNone : Proof::kImpossible;
}

BugMatch CompareEffects(Proof proof, const Effects& a, const Effects& b) {
  constexpr int kFewestProbes = 3;
  const auto count = [&](Effect on_a, Effect on_b) {
    int probes = 0;
    for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
      probes += a[i] == on_a && b[i] == on_b ? 1 : 0;
    }
    return probes;
  };
  if (count(Effect::kCures, Effect::kKeeps) > 0) return BugMatch::kDifferent;
  if (proof == Proof::kCuresOfPart) return BugMatch::kSame;
  if (count(Effect::kKeeps, Effect::kCures) > 0) return BugMatch::kDifferent;
  const int cures = count(Effect::kCures, Effect::kCures);
  // Two ops that always fail need not share a bug.
  if (proof == Proof::kSameCures) return cures > 0 ? BugMatch::kSame : BugMatch::kDifferent;
  const int agreeing = cures + count(Effect::kKeeps, Effect::kKeeps);
  return agreeing >= kFewestProbes ? BugMatch::kSame : BugMatch::kMaybe;
}

}  // namespace

Effects RunProbes(const Failure& failure, const Chip& chip,
                  const std::function<std::optional<Verdict>(const Case&)>& run) {
  Effects effects;
  for (const std::optional<Case>& probe : Probes(failure.c, chip)) {
    Effect& effect = effects.emplace_back(Effect::kUnknown);
    const std::optional<Verdict> verdict = probe ? run(*probe) : std::nullopt;
    if (!verdict) continue;
    if (verdict->outcome == Outcome::kPass) effect = Effect::kCures;
    if (Signature(*verdict) == Signature(failure.verdict)) effect = Effect::kKeeps;
  }
  return effects;
}

BugMatch MatchBugs(const Observed& a, const Observed& b, const Derivation& derivation) {
  const Proof proof = ProofNeeded(a, b, derivation);
  if (proof == Proof::kImpossible) return BugMatch::kDifferent;
  if (proof == Proof::kNone) return BugMatch::kSame;
  return a.effects && b.effects ? CompareEffects(proof, *a.effects, *b.effects) : BugMatch::kMaybe;
}

bool NamesItsCause(const Verdict& verdict) {
  return verdict.property == Property::kAcceptsValid ||
         verdict.property == Property::kRefusesInvalid;
}

bool FailsInKernel(const Verdict& verdict) {
  return verdict.property && IsBrokenByKernel(*verdict.property);
}

bool RunsOtherKernels(const Verdict& candidate, const Verdict& failure) {
  return FailsInKernel(failure) && !RanAllOf(failure, candidate);
}

}  // namespace tilefuzz
