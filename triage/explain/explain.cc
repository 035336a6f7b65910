#include "triage/explain/explain.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "generators/shrink/simpler.h"
#include "triage/explain/experiment_log.h"
#include "triage/explain/experiments.h"
#include "triage/explain/nearest.h"
#include "triage/shrink/shrink.h"

namespace tilefuzz {
namespace {

// Neither a run's seed nor that of the experiments.
constexpr uint64_t kEvidenceSeed = kExperimentSeed - 1;
// Enough for a rule so rare that each of its cases must be edited to meet it.
constexpr int64_t kAttemptsPerFreshCase = 600;
constexpr int kAttemptsAtOneFreshCase = 10'000;
// With fewer, a rule that is wrong one time in ten might go unnoticed.
constexpr int64_t kCasesToTrust = 25;
constexpr int kCandidatesPerShrink = 20;

// The least and greatest sizes of the first input in some cases.
class Range {
 public:
  void Add(const Case& c) {
    const Shape shape = Trace(c).back().call.shape(0);
    Widen(0, shape.rank());
    if (shape.rank() > 1) Widen(1, shape.height());
    if (shape.rank() > 0) Widen(2, shape.width());
  }

  std::string Text() const {
    constexpr std::array kNames = {"rank ", "h ", "w "};
    std::vector<std::string> parts;
    parts.reserve(ends_.size());
    for (const auto& [size, ends] : ends_) {
      parts.push_back(Cat(kNames[size], WithCommas(ends.first),
                          ends.first == ends.second ? "" : Cat(" to ", WithCommas(ends.second))));
    }
    return Join(parts);
  }

 private:
  void Widen(int size, int64_t value) {
    auto& [least, greatest] = ends_.try_emplace(size, value, value).first->second;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }

  std::map<int, std::pair<int64_t, int64_t>> ends_;
};

struct Count {
  int64_t cases = 0;
  int64_t failed = 0;
};

// Runs new cases as `--where` draws them. Those on which another bug shows say nothing.
Count TryFresh(const std::string& condition, int64_t cases, Trials& trials, Range& range,
               std::optional<CaseMix> mix) {
  trials.Allow(cases);
  Count count;
  if (trials.done()) return count;
  const std::optional<Generator> generator =
      trials.Drawing(condition, kAttemptsAtOneFreshCase, mix);
  int64_t attempts = 0;
  for (int64_t index = 0; generator && !trials.done() &&
                          attempts < kAttemptsPerFreshCase * cases + kAttemptsAtOneFreshCase;
       ++index) {
    const absl::StatusOr<Case> c = generator->Generate(kEvidenceSeed, index, &attempts);
    if (!c.ok() || trials.WasRun(*c)) continue;
    const TrialOutcome outcome = trials.Run(*c).outcome;
    if (outcome == TrialOutcome::kOtherBug || outcome == TrialOutcome::kUnknown) continue;
    if (outcome == TrialOutcome::kRefused && mix && !trials.refusal_counts_as_pass()) continue;
    ++count.cases;
    count.failed += outcome == TrialOutcome::kBug ? 1 : 0;
    range.Add(*c);
  }
  return count;
}

// False if it names only the op.
bool HasOutside(const std::string& condition) {
  return ParseCondition(condition).value().Clauses().size() > 1;
}

bool Confirms(const Explanation::Evidence& evidence, const std::string& condition) {
  return evidence.inside_failed >= std::max(evidence.inside, kCasesToTrust) &&
         evidence.outside_passed >=
             std::max(evidence.outside, HasOutside(condition) ? kCasesToTrust : 0);
}

Explanation::Evidence GatherEvidence(const std::string& condition, Trials& trials, int64_t cases) {
  Range range;
  const Count inside = TryFresh(condition, (cases + 1) / 2, trials, range, std::nullopt);
  const Count outside = TryFresh(Cat("!(", condition, ")"), HasOutside(condition) ? cases / 2 : 0,
                                 trials, range, trials.mix());
  return {inside.cases, inside.failed, outside.cases, outside.cases - outside.failed, range.Text()};
}

// Like Shrink, but the case stays in its branch and out of the others.
Case ShrinkWithin(Case c, const Expression& branch, std::span<const Expression> others,
                  Trials& trials, int64_t cases) {
  trials.Allow(cases);
  const auto is_elsewhere = [&](const Case& candidate) {
    return std::ranges::any_of(others, [&](const Expression& other) {
      return &other != &branch && HoldsAtEnd(other, candidate);
    });
  };
  int64_t seen = 0;
  const auto shows_bug = [&](const Case& candidate) {
    if (!HoldsAtEnd(branch, candidate) || is_elsewhere(candidate)) return false;
    const Result result = trials.Run(candidate);
    return result.outcome == TrialOutcome::kBug && result.step + 1 == std::ssize(candidate.steps);
  };
  return ShrinkWhile(std::move(c), trials.chip(), shows_bug,
                     [&] { return seen++ >= kCandidatesPerShrink * cases || trials.done(); });
}

void ShrinkBranches(std::vector<Explanation::Branch>& branches, Trials& trials, int64_t cases) {
  std::vector<Expression> conditions;
  conditions.reserve(branches.size());
  for (const Explanation::Branch& branch : branches) {
    conditions.push_back(ParseCondition(branch.condition).value());
  }
  for (size_t b = 1; b < branches.size(); ++b) {
    Case& c = branches[b].shrunk;
    c = ShrinkWithin(c, conditions[b], conditions, trials, cases / (std::ssize(branches) - 1));
    c.name = Cat(branches[0].shrunk.name, "-branch-", b + 1);
  }
}

}  // namespace

Explanation Explain(const Failure& shrunk, const TriageContext& context,
                    const ExplainSettings& settings) {
  Trials trials(shrunk, context, settings.drawing, settings.budget);
  const Case failure = UpToStep(shrunk.c, shrunk.verdict.step);
  const int64_t for_evidence = std::min(settings.budget / 4, 200);
  const int64_t for_nearest = std::min(CeilDiv(settings.budget, 8), int64_t{30});
  const int64_t for_branches = std::min(settings.budget / 20, 150);

  LearntRule rule = LearnRule(failure, settings.also_failing, trials,
                              settings.budget - for_evidence - for_nearest - for_branches);
  Explanation explanation = {.condition = rule.condition, .branches = std::move(rule.branches)};
  explanation.branches[0].shrunk = shrunk.c;
  ShrinkBranches(explanation.branches, trials, for_branches);

  trials.Allow(for_nearest);
  const Failure& original = settings.original != nullptr ? *settings.original : shrunk;
  const Case start = UpToStep(original.c, original.verdict.step);
  if (const std::optional<Edit> edit =
          NearestPass(start, ParseCondition(rule.condition).value(), trials)) {
    explanation.nearest_pass = Apply(start, *edit);
    explanation.nearest_pass->name = Cat(original.c.name, "-nearest-pass");
    explanation.workaround = Describe(start, *edit);
  }

  explanation.evidence =
      GatherEvidence(rule.condition, trials, std::min(trials.left(), 2 * for_evidence));
  explanation.experiments = trials.spent();
  explanation.approximate = !rule.fits || !Confirms(explanation.evidence, rule.condition);
  return explanation;
}

std::pair<Failure, Explanation> ShrinkAndExplain(const Failure& failure,
                                                 const TriageContext& context,
                                                 const GeneratorSettings& drawing, int budget) {
  TriageContext same_op = context;
  same_op.is_known = [&](const Case& c, const Verdict& verdict) {
    return c.steps[verdict.step].op != failure.c.steps[failure.verdict.step].op ||
           context.is_known(c, verdict);
  };
  Failure shrunk =
      Shrink(failure, same_op,
             std::min(budget, BudgetsFor(context.target.info(), failure.verdict).shrink));
  Explanation explanation = Explain(shrunk, context, {drawing, budget, {&failure, 1}, &failure});
  return {std::move(shrunk), std::move(explanation)};
}

}  // namespace tilefuzz
