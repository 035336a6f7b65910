#include "triage/same_bug.h"

#include <algorithm>

#include "features/conditions.h"
#include "generators/edits/probes.h"
#include "ops/spec/call.h"
#include "properties/stable_words.h"

namespace tilefuzz {
namespace {

// What the two verdicts leave for the probes to show.
enum class Burden : uint8_t {
  kCannotBeMet,
  kSameCures,        // They only fail alike: the same probes must cure both, and at least one.
  kCuresOfPart,      // All that the first did, the second did too: what cures the first cures both.
  kNoContradiction,  // They fail in one way in one op: no probe cures only one.
  kNone,
};

// One mistake breaks now this property and now that, but seldom those of two layers.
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

bool InSameWords(const Verdict& a, const Verdict& b) {
  return a.property == b.property && StableWords(a.message) == StableWords(b.message);
}

bool InSameFamily(const Failure& a, const Failure& b) {
  return FindOp(FailingOp(a))->family == FindOp(FailingOp(b))->family;
}

bool AreRefusedAlike(const Failure& a, const Failure& b) {
  return a.verdict.property == Property::kAcceptsValid && InSameWords(a.verdict, b.verdict);
}

// Only the model tells which programs ran, and its ops of one family share their plans.
bool IsPartOnModel(const Failure& part, const Failure& whole) {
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

// A bug in downloading also corrupts outputs of that shape and layout. The model's downloads are
// plain, so there it takes an op that does no more than an upload does.
bool IsPartOfOutput(const Failure& round_trip, const Failure& failure, const TargetInfo& target) {
  const TracedStep step = Trace(failure.c)[failure.verdict.step];
  if (!step.inferred.ok() || round_trip.c.tensors.size() > 1) return false;
  const TensorSpec& output = step.inferred->output;
  const TensorSpec& tensor = round_trip.c.tensors[0].spec;
  if (tensor.shape != output.shape || tensor.layout != output.layout) return false;
  const bool in_shape = failure.verdict.property == Property::kShape;
  if (target.is_model) return in_shape && step.op->exact && step.call.shape(0) == output.shape;
  return in_shape || failure.verdict.property == Property::kValues;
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

Burden BurdenOfMove(const Failure& simpler, const Failure& failure, const Derivation& derivation) {
  const TargetInfo& target = *derivation.target;
  const Verdict& part = simpler.verdict;
  const Verdict& whole = failure.verdict;
  if (part.property != whole.property) {
    // The last two properties say only that something is wrong, so nothing is gained by them.
    if (part.property > Property::kValues) return Burden::kCannotBeMet;
    if (part.property == Property::kRoundTrip) {
      return IsPartOfOutput(simpler, failure, target) ? Burden::kCuresOfPart : Burden::kCannotBeMet;
    }
  } else if (part.stage == "upload" && whole.stage != "upload") {
    if (whole.stage == "placement" || InSameWords(part, whole)) return Burden::kNone;
  }
  if (FailingLayer(part) != FailingLayer(whole)) return Burden::kCannotBeMet;

  // On the model, other ops call those that only move data.
  if (target.is_model && FindOp(FailingOp(simpler))->exact && AreRefusedAlike(simpler, failure)) {
    return Burden::kNone;
  }
  if (target.is_model && IsPartOnModel(simpler, failure)) return Burden::kCuresOfPart;
  // Whatever else is on its list, the model's plainest op is known.
  const std::string_view plainest_op = target.is_model ? AllOps()[0].name : derivation.plainest_op;
  return LooksAlike(simpler, failure, plainest_op) ? Burden::kSameCures : Burden::kCannotBeMet;
}

// Siblings that are refused in the same words, or that go wrong in the same words and ran the same
// programs.
bool AreAlikeAsDrawn(const Failure& a, const Failure& b) {
  if (a.verdict.property != b.verdict.property || !InSameFamily(a, b)) return false;
  const bool ran_alike = !a.verdict.activity.programs.empty() &&
                         !b.verdict.activity.programs.empty() &&
                         (RanAllOf(a.verdict, b.verdict) || RanAllOf(b.verdict, a.verdict));
  return (ran_alike || a.verdict.property == Property::kAcceptsValid) &&
         InSameWords(a.verdict, b.verdict);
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

Burden BurdenOfTwo(const Observed& a, const Observed& b) {
  const Verdict& x = a.failure.verdict;
  const Verdict& y = b.failure.verdict;
  const bool in_one_stage = WithoutVariant(x.stage) == WithoutVariant(y.stage);
  if (in_one_stage && InSameWords(x, y)) {
    if (NamesItsCause(x) || ToString(a.failure.c) == ToString(b.failure.c)) return Burden::kNone;
  } else if (!in_one_stage || !MayBeOneLeak(x, y)) {
    const bool may_be = !a.effects && !b.effects && AreAlikeAsDrawn(a.failure, b.failure);
    return may_be ? Burden::kSameCures : Burden::kCannotBeMet;
  }
  const bool apart = RulesOut(a.rule, b.failure) || RulesOut(b.rule, a.failure);
  return apart ? Burden::kCannotBeMet : Burden::kNoContradiction;
}

Burden BurdenOf(const Observed& a, const Observed& b, const Derivation& derivation) {
  if (!a.failure.verdict.failed()) return Burden::kCannotBeMet;
  if (derivation.kind == Derivation::Kind::kNone) return BurdenOfTwo(a, b);
  if (derivation.kind == Derivation::Kind::kMoved) {
    return BurdenOfMove(a.failure, b.failure, derivation);
  }
  const bool is_same = Signature(a.failure.verdict) == Signature(b.failure.verdict) &&
                       !RunsOtherKernels(a.failure.verdict, b.failure.verdict);
  return is_same ? Burden::kNone : Burden::kCannotBeMet;
}

BugMatch Weigh(Burden burden, const Effects& a, const Effects& b) {
  constexpr int kFewestProbesThatTell = 3;
  const auto count = [&](Effect on_a, Effect on_b) {
    int probes = 0;
    for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
      probes += a[i] == on_a && b[i] == on_b ? 1 : 0;
    }
    return probes;
  };
  if (count(Effect::kCures, Effect::kKeeps) > 0) return BugMatch::kDifferent;
  if (burden == Burden::kCuresOfPart) return BugMatch::kSame;
  if (count(Effect::kKeeps, Effect::kCures) > 0) return BugMatch::kDifferent;
  const int cures = count(Effect::kCures, Effect::kCures);
  // That two ops always fail is no sign that they share a bug.
  if (burden == Burden::kSameCures) return cures > 0 ? BugMatch::kSame : BugMatch::kDifferent;
  const int agreeing = cures + count(Effect::kKeeps, Effect::kKeeps);
  return agreeing >= kFewestProbesThatTell ? BugMatch::kSame : BugMatch::kMaybe;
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
  const Burden burden = BurdenOf(a, b, derivation);
  if (burden == Burden::kCannotBeMet) return BugMatch::kDifferent;
  if (burden == Burden::kNone) return BugMatch::kSame;
  return a.effects && b.effects ? Weigh(burden, *a.effects, *b.effects) : BugMatch::kMaybe;
}

bool NamesItsCause(const Verdict& verdict) {
  return verdict.property == Property::kAcceptsValid ||
         verdict.property == Property::kRefusesInvalid;
}

bool FailsInKernel(const Verdict& verdict) {
  return verdict.property == Property::kTerminates || verdict.property >= Property::kMemorySafe;
}

bool RunsOtherKernels(const Verdict& candidate, const Verdict& failure) {
  return FailsInKernel(failure) && !RanAllOf(failure, candidate);
}

}  // namespace tilefuzz
