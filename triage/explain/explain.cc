#include "triage/explain/explain.h"

#include <algorithm>
#include <set>

#include "generators/shrink/simpler.h"
#include "triage/explain/experiments.h"
#include "triage/explain/fresh_cases.h"
#include "triage/explain/nearest.h"
#include "triage/explain/single_changes.h"
#include "triage/shrink/shrink.h"

namespace tilefuzz {
namespace {

// With fewer cases outside it, a rule is not called exact.
constexpr int64_t kFewestOutside = 25;
constexpr int kRounds = 8;
constexpr int kCandidatesPerShrink = 20;

// The most cases for each stage. What one leaves goes to the later ones.
struct Stages {
  explicit Stages(int64_t budget)
      : single_changes(
            std::clamp<int64_t>(budget * 16 / 100, std::min<int64_t>(budget * 2 / 5, 40), 200)),
        nearest(std::min<int64_t>(2 + budget / 50, 30)),
        inside(std::clamp<int64_t>(budget / 12, kFewestFreshCases, 200)),
        all_inside(std::max(budget * 33 / 100, kFewestFreshCases)),
        outside(std::clamp<int64_t>(budget / 12, kFewestOutside, 200)) {}

  int64_t single_changes;
  int64_t nearest;
  int64_t inside;      // The fewest fresh cases inside one rule,
  int64_t all_inside;  // and those kept for all the rules that are tried.
  int64_t outside;
};

struct ConfirmedRule {
  Rule rule;
  Explanation::Evidence evidence;
  size_t first_fresh_row = 0;
};

// Learns, and then tests each precise rule on fresh cases. Those that refute one rule help to fit
// the next.
std::optional<ConfirmedRule> FindRule(Experiments& experiments, ExperimentLog& log,
                                      const Stages& stages) {
  Trials& trials = log.trials();
  const auto left = [&] { return trials.left() - stages.nearest; };
  const int64_t round = std::max<int64_t>((left() - stages.all_inside) / kRounds, 1);
  for (int i = 0; i < kRounds && left() > stages.all_inside && !trials.stopped(); ++i) {
    experiments.RunRound(round);
  }
  std::set<Rule> tested;
  for (int i = 0; i < kRounds && left() >= kFewestFreshCases && !trials.stopped(); ++i) {
    const std::optional<Rule> rule = experiments.FitPreciseRule();
    if (!rule || !tested.insert(*rule).second) {
      experiments.RunRound(std::min(round, left() - kFewestFreshCases));
      continue;
    }
    const size_t first_row = log.table().rows();
    trials.Allow(left());
    if (const auto evidence = TestInside(log, *rule, stages.inside))
      return ConfirmedRule{*rule, *evidence, first_row};
  }
  return std::nullopt;
}

// Each with the simplest failing case that is in it, and if possible in no other.
std::vector<Explanation::Branch> BranchesOf(const Rule& rule, ExperimentLog& log) {
  Table& table = log.table();
  std::vector<Explanation::Branch> branches;
  for (const Conjunction& branch : rule) {
    Rule others = rule;
    std::erase(others, branch);
    const RowSet failed = table.Where(branch) & table.failed();
    const RowSet alone = failed - table.Where(others);
    const size_t simplest =
        std::ranges::min((alone.Count() > 0 ? alone : failed).List(), {},
                         [&](size_t row) { return ComplexityOf(log.CaseOf(row)); });
    branches.push_back({log.Text({branch}), log.CaseOf(simplest)});
  }
  return branches;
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

void AddRule(const ConfirmedRule& confirmed, const Case& shrunk, const Stages& stages,
             ExperimentLog& log, Explanation& explanation) {
  Trials& trials = log.trials();
  Table& table = log.table();
  auto [rule, evidence, first_fresh_row] = confirmed;
  trials.Allow(stages.outside);
  TestOutside(log, rule, evidence);
  evidence.range = DescribeRange(table, first_fresh_row);
  evidence.missed = (table.failed() - table.Where(rule)).Count();
  explanation.condition = log.Text(rule);
  explanation.evidence = evidence;
  explanation.approximate = table.Where(rule) != table.failed() ||
                            evidence.inside_failed < evidence.inside ||
                            (ConditionsIn(rule) > 0 && evidence.outside < kFewestOutside);
  explanation.branches = BranchesOf(rule, log);
  explanation.branches[0].shrunk = shrunk;
  ShrinkBranches(explanation.branches, trials, std::min<int64_t>(trials.left(), 150));
}

}  // namespace

Explanation Explain(const Failure& shrunk, const TriageContext& context,
                    const ExplainSettings& settings) {
  Trials trials(shrunk, context, settings.drawing, settings.budget);
  const Case failure = UpToStep(shrunk.c, shrunk.verdict.step);
  Explanation explanation = {.on_mock_device = trials.MoveToMockDevice(failure)};
  ExperimentLog log(failure, trials);
  for (const Failure& known : settings.also_failing) log.Add(known);

  const Stages stages(settings.budget);
  SingleChanges changes = TrySingleChanges(log, stages.single_changes);
  explanation.cures = std::move(changes.cures);
  explanation.irrelevant = std::move(changes.irrelevant);
  Experiments experiments(log);
  const std::optional<ConfirmedRule> confirmed = FindRule(experiments, log, stages);

  // A workaround has to pass with its values.
  trials.set_on_mock_device(false);
  trials.Allow(confirmed ? stages.nearest : 3 * stages.nearest);
  const Failure& original = settings.original != nullptr ? *settings.original : shrunk;
  const Case start = UpToStep(original.c, original.verdict.step);
  const Expression guide =
      ParseCondition(log.Text(confirmed ? confirmed->rule : experiments.guess())).value();
  if (const std::optional<Edit> edit = NearestPass(start, guide, trials)) {
    explanation.nearest_pass = Apply(start, *edit);
    explanation.nearest_pass->name = Cat(original.c.name, "-nearest-pass");
    explanation.workaround = DescribeInTerms(start, *edit, log.table().terms());
  }
  trials.set_on_mock_device(explanation.on_mock_device);

  if (confirmed) AddRule(*confirmed, shrunk.c, stages, log, explanation);
  explanation.experiments = trials.spent();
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
