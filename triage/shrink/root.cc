#include "triage/shrink/root.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "generators/edits/build_edits.h"
#include "generators/shrink/simpler.h"
#include "generators/shrink/simpler_ops.h"
#include "triage/same_bug.h"
#include "triage/shrink/shrink.h"

namespace tilefuzz {
namespace {

// A simpler op shows a misplaced element only if the elements differ, and dirty padding most surely
// if that is NaN. An op of the same family may show a stray zero only if the elements are negative.
std::vector<Case> WithRevealingData(const Case& c, const Failure& failure) {
  if (!FailsInKernel(failure.verdict)) return {c};
  std::vector<Case> cases = {c, Apply(c, SetAll(c, Part::kData, UniformData(1, 9)) +
                                             SetAll(c, Part::kPadding, std::nan("")))};
  if (FindOp(c.steps.back().op)->family == FindOp(FailingOp(failure))->family) {
    cases.push_back(Apply(c, SetAll(c, Part::kData, UniformData(-9, -1))));
  }
  return cases;
}

// Another op or another layout runs other code, with bugs of its own.
bool TakesAnotherPath(const Case& neighbour, const Case& c) {
  if (neighbour.steps.size() != c.steps.size()) return false;
  return neighbour.steps.back().op != c.steps.back().op ||
         std::ranges::any_of(neighbour.tensors, [&](const Input& tensor) {
           const Input* old = c.FindTensor(tensor.name);
           return old != nullptr && old->spec.layout != tensor.spec.layout;
         });
}

class RootSearch {
 public:
  RootSearch(const TriageContext& context, std::span<const std::string> ops, int budget)
      : context_(context),
        options_(context.options),
        ops_(ops.begin(), ops.end()),
        budget_(budget) {
    options_.try_from_dram = false;
  }

  // A result that depends on the padding is often simply wrong once the padding is dirty.
  std::optional<Failure> WithDirtyPadding(const Failure& failure) {
    if (failure.verdict.property != Property::kPaddingIndependent) return std::nullopt;
    for (const double padding : {100.0, -100.0, std::nan("")}) {
      std::optional<Failure> dirty =
          NewFailure(Apply(failure.c, SetAll(failure.c, Part::kPadding, padding)));
      if (dirty && dirty->verdict.property == Property::kValues) return dirty;
    }
    return std::nullopt;
  }

  // A simpler failure with the same cause: in a simpler op, or else with another signature.
  std::optional<Failure> Move(const Failure& failure) {
    effects_.reset();
    SimplerCases neighbours(failure.c, *options_.chip);
    if (std::optional<Failure> simpler = MoveToSimplerOp(failure, neighbours)) return simpler;
    while (std::optional<Case> candidate = neighbours.Next()) {
      if (spent()) break;
      if (TakesAnotherPath(*candidate, failure.c)) continue;
      if (std::optional<Failure> simpler = Try(*std::move(candidate), failure)) return simpler;
    }
    return std::nullopt;
  }

 private:
  std::optional<Failure> MoveToSimplerOp(const Failure& failure, const SimplerCases& neighbours) {
    std::set<std::string> tried;
    for (const Edit& call : CallsOfSimplerOps(failure.c, ops_)) {
      for (const Case& repaired : ApplyWithEachRepair(failure.c, call)) {
        if (!neighbours.Admits(repaired) || !tried.insert(ToString(repaired)).second) continue;
        for (Case& candidate : WithRevealingData(repaired, failure)) {
          if (!neighbours.Admits(candidate)) continue;
          if (std::optional<Failure> simpler = Try(std::move(candidate), failure)) return simpler;
        }
      }
    }
    return std::nullopt;
  }

  std::optional<Failure> Try(Case candidate, const Failure& failure) {
    std::optional<Failure> simpler = NewFailure(std::move(candidate));
    return simpler && HasSameCause(*simpler, failure) ? simpler : std::nullopt;
  }

  bool HasSameCause(const Failure& simpler, const Failure& failure) {
    const Derivation move = {Derivation::Kind::kMoved, &context_.target.info()};
    const BugMatch match = MatchBugs({simpler}, {failure}, move);
    if (match != BugMatch::kMaybe) return match == BugMatch::kSame;
    if (!effects_) effects_ = EffectsOn(failure);
    const Effects effects = EffectsOn(simpler);
    return !spent() && MatchBugs({simpler, effects}, {failure, effects_}, move) == BugMatch::kSame;
  }

  Effects EffectsOn(const Failure& failure) {
    return RunProbes(failure, *options_.chip, [&](const Case& probe) {
      return spent() ? std::nullopt : std::optional(Run(probe));
    });
  }

  std::optional<Failure> NewFailure(Case c) {
    if (spent()) return std::nullopt;
    Verdict verdict = Run(c);
    if (!verdict.failed() || context_.is_known(c, verdict)) return std::nullopt;
    return Failure{std::move(c), std::move(verdict)};
  }

  Verdict Run(const Case& c) {
    Verdict verdict = Check(c, context_.target, options_);
    budget_ = verdict.target_lost ? 0 : budget_ - 1;
    return verdict;
  }

  bool spent() const { return budget_ <= 0 || context_.stop(); }

  const TriageContext& context_;
  CheckOptions options_;
  std::vector<std::string_view> ops_;
  int budget_;
  std::optional<Effects> effects_;  // On the failure that is being moved from.
};

}  // namespace

Failure Root(Failure shrunk, const TriageContext& context, std::span<const std::string> ops) {
  const TargetInfo& target = context.target.info();
  const int budget = BudgetsFor(target, shrunk.verdict).root;
  shrunk.c.expect = {};
  RootSearch search(context, ops.empty() ? target.ops : ops, budget);
  if (auto dirty = search.WithDirtyPadding(shrunk))
    shrunk = Shrink(*std::move(dirty), context, budget);
  while (auto simpler = search.Move(shrunk)) shrunk = Shrink(*std::move(simpler), context, budget);
  return shrunk;
}

Effects EffectsOnRoot(const Failure& root, const TriageContext& context) {
  if (NamesItsCause(root.verdict)) return {};
  CheckOptions options = context.options;
  options.try_from_dram = false;
  int budget = BudgetsFor(context.target.info(), root.verdict).shrink / 2;
  return RunProbes(root, *options.chip, [&](const Case& probe) {
    return budget-- <= 0 || context.stop() ? std::nullopt
                                           : std::optional(Check(probe, context.target, options));
  });
}

}  // namespace tilefuzz
