#include "sweeps/known_scopes.h"

#include <algorithm>
#include <map>

#include "corpus/case_id.h"
#include "sweeps/known_entries.h"

namespace tilefuzz {
namespace {

// A rule is trusted if this many calls that meet it have failed, and nearly none has passed.
constexpr int64_t kMinFailures = 20;
constexpr int64_t kMinFreshFailures = 10;
constexpr int64_t kFailuresPerPass = 19;
constexpr size_t kPassedCasesKept = 3;

bool NearlyAllFailed(int64_t failed, int64_t passed) { return failed >= kFailuresPerPass * passed; }

// The cases of a suite that passed, drawn again as they are needed.
class Passes {
 public:
  explicit Passes(const SearchedSuite& suite)
      : cases_(*suite.live.cases), indices_(suite.state.tally.passed.Indices()) {}

  // Stops when `visit` returns false. Returns false if the run was cut off.
  bool ForEach(const std::function<bool(int64_t index, const Case&)>& visit) {
    for (size_t i = 0; i < indices_.size(); ++i) {
      if (IsCutOff()) return false;
      if (i == drawn_.size()) drawn_.push_back(cases_.At(indices_[i]));
      if (drawn_[i].ok() && !visit(indices_[i], *drawn_[i])) break;
    }
    return true;
  }

 private:
  const SuiteCases& cases_;
  std::vector<int64_t> indices_;
  std::vector<absl::StatusOr<Case>> drawn_;
};

struct Candidate {
  Expression condition;
  int64_t fresh_failures = 0;  // Seen while the rule was tested, with exactly this condition.
};

// The rule was tested on one op. For other ops the only evidence is this suite's, so the condition
// is also limited to the suite's `where`.
std::optional<Candidate> CandidateFor(const Symptom& symptom, const Explanation& rule,
                                      const Suite& suite) {
  const int64_t failed = rule.evidence.inside_failed;
  const absl::StatusOr<Expression> parsed = ParseCondition(rule.condition);
  if (!parsed.ok() || failed < kMinFreshFailures ||
      !NearlyAllFailed(failed, rule.evidence.inside - failed)) {
    return std::nullopt;
  }
  std::vector<Expression> clauses = parsed->Clauses();
  if (clauses[0].text() == OpClause(symptom.ops)) return Candidate{*parsed, failed};
  if (parsed->Branches().size() > 1 || !clauses[0].text().starts_with("op ")) return std::nullopt;
  std::vector<std::string> parts = {OpClause(symptom.ops)};
  for (const Expression& clause : std::span(clauses).subspan(1)) {
    parts.push_back(clause.Branches().size() > 1 ? Cat("(", clause.text(), ")") : clause.text());
  }
  if (!suite.where.empty()) parts.push_back(Cat("(", suite.where, ")"));
  const absl::StatusOr<Expression> moved = ParseCondition(Join(parts, " && "));
  return moved.ok() ? std::optional(Candidate{*moved}) : std::nullopt;
}

bool HoldsAnywhere(const Expression& condition, const Case& c) {
  for (size_t step = 0; step < c.steps.size(); ++step) {
    if (HoldsAt(condition, c, step)) return true;
  }
  return false;
}

// Adds the condition to the symptom's scope, if the search's results confirm it.
void TryCandidate(const Candidate& candidate, const SuiteCases& cases, Passes& passes,
                  Symptom& symptom) {
  std::vector<Symptom::Occurrence> occurrences = symptom.occurrences;
  for (Symptom::Occurrence& occurrence : occurrences) {
    if (IsCutOff()) return;
    const absl::StatusOr<Case> c = cases.At(occurrence.index, occurrence.resized);
    occurrence.in_scope = c.ok() && HoldsAt(candidate.condition, *c, occurrence.step);
  }
  // Failures and passes are compared over the cases for which both were kept.
  const bool has_all = symptom.count == std::ssize(occurrences);
  const int64_t end =
      std::min(PassedCases::kFirst, has_all ? kSeedLimit : occurrences.back().index + 1);
  int64_t passed = 0;
  std::set<std::string> passed_ids;
  const bool completed = passes.ForEach([&](int64_t index, const Case& c) {
    const auto has_op = [&](const Step& step) { return symptom.ops.contains(step.op); };
    if (std::ranges::any_of(c.steps, has_op) && HoldsAnywhere(candidate.condition, c)) {
      passed += index < end ? 1 : 0;
      passed_ids.insert(CaseId(c));
    }
    return true;
  });
  const int64_t compared = std::ranges::count_if(
      occurrences, [&](const Symptom::Occurrence& x) { return x.in_scope && x.index < end; });
  const int64_t failed = std::ranges::count(occurrences, true, &Symptom::Occurrence::in_scope);
  if (!completed || failed + candidate.fresh_failures < kMinFailures ||
      !NearlyAllFailed(compared + candidate.fresh_failures, passed)) {
    return;
  }
  symptom.occurrences = std::move(occurrences);
  symptom.scope.conditions = {candidate.condition.text()};
  symptom.scope.passed_ids = std::move(passed_ids);
}

std::vector<Case> FewThatPassed(const Symptom& symptom, const Explanation* rule, Passes& passes) {
  std::vector<Case> few;
  const auto offer = [&](int64_t /*index*/, const Case& c) {
    const bool has_values = !c.shapes_only || symptom.samples[0].drawn.c.shapes_only;
    if (c.steps.size() == 1 && symptom.ops.contains(c.steps[0].op) && has_values &&
        c.tensors[0].spec.shape.elements() > 0) {
      few.push_back(c);
      few.back().name.clear();
      few.back().notes.clear();
    }
    return few.size() < kPassedCasesKept;
  };
  if (rule != nullptr && rule->nearest_pass) offer(0, *rule->nearest_pass);
  passes.ForEach(offer);
  return few;
}

// The cause's own rule, or that of the same bug in another suite.
const Explanation* RuleFor(const SuiteCause& each, std::span<const SuiteCause> all) {
  if (const Explanation* own = RuleOf(each.cause)) return own;
  for (const SuiteCause& other : all) {
    const Explanation* rule = other.suite == each.suite ? nullptr : RuleOf(other.cause);
    if (rule != nullptr && MayBeOneBug(other.cause, each.cause)) return rule;
  }
  return nullptr;
}

}  // namespace

void FindScopes(const TriageWork& work) {
  const std::vector<SuiteCause> causes = CausesOf(work);
  std::map<const SearchedSuite*, Passes> passes_of;
  for (const SuiteCause& each : causes) {
    const auto& [live, state] = *each.suite;
    Passes& passes = passes_of.try_emplace(each.suite, *each.suite).first->second;
    const Explanation* const rule = RuleFor(each, causes);
    for (const Cause::Member& member : each.cause.members) {
      Symptom scoped = {.count = member.symptom->count,
                        .ops = member.symptom->ops,
                        .samples = {member.symptom->samples[0]},
                        .occurrences = member.symptom->occurrences};
      for (Symptom::Occurrence& occurrence : scoped.occurrences) occurrence.in_scope = false;
      scoped.scope.passed_cases = FewThatPassed(scoped, rule, passes);
      const auto candidate =
          rule == nullptr ? std::nullopt : CandidateFor(scoped, *rule, live.settings);
      if (candidate) TryCandidate(*candidate, *live.cases, passes, scoped);
      Symptom& symptom = state.symptoms[member.symptom - state.symptoms.data()];
      work.listener.change([&] {
        symptom.occurrences = std::move(scoped.occurrences);
        symptom.scope = std::move(scoped.scope);
      });
    }
  }
}

}  // namespace tilefuzz
