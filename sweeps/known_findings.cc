#include "sweeps/known_findings.h"

#include <algorithm>
#include <set>

namespace tilefuzz {
namespace {

// A case that no longer fails says nothing if the property was not looked at, or if the call is now
// refused and should not be.
bool ShowsAFix(const KnownIssue& issue, const Verdict& verdict) {
  const auto checked = [&](Property property) { return verdict.checked.Has(property); };
  return !MissedExpectation(*issue.c, verdict) && verdict.really_checked() &&
         std::ranges::any_of(issue.properties, checked);
}

Failure FormerFailure(const KnownIssue& issue) {
  return {*issue.c,
          {.outcome = Outcome::kFail,
           .property = issue.properties[0],
           .step = static_cast<int>(issue.c->steps.size()) - 1,
           .message = issue.summary}};
}

std::string OpClause(const std::set<std::string>& ops) {
  return ops.size() == 1 ? Cat("op == ", *ops.begin()) : Cat("op in [", Join(ops), "]");
}

// Those that may narrow an entry. A rule outside which fresh cases failed too gives none: the same
// bug would come back as new with the next seed.
std::vector<Expression> ClausesOf(const std::optional<Explanation>& rule) {
  if (!rule || rule->evidence.outside_passed < rule->evidence.outside) return {};
  const absl::StatusOr<Expression> parsed = Expression::Parse(rule->condition);
  // Each clause must keep its meaning beside an &&.
  if (!parsed.ok() || parsed->Branches().size() > 1) return {};
  std::vector<Expression> clauses = parsed->Clauses();
  std::erase_if(clauses, [](const Expression& clause) { return clause.text().starts_with("op "); });
  return clauses;
}

std::string CoverOf(const Symptom& symptom, const std::optional<Explanation>& rule,
                    const SuiteCases& cases) {
  std::vector<Expression> clauses = ClausesOf(rule);
  std::set<std::string> ops;
  const auto take_in = [&](const Case& c, int step) {
    ops.insert(c.steps[std::min<size_t>(step, c.steps.size() - 1)].op);
    std::erase_if(clauses, [&](const Expression& clause) { return !clause.HoldsAt(c, step); });
  };
  const Failure& best = symptom.best().best();
  take_in(best.c, best.verdict.step);
  // With no clause left, only a symptom that spans ops has more to learn from its sightings.
  const bool is_one_op = best.verdict.stage == FailingOp(best);
  for (const auto& [index, step] : symptom.sightings) {
    if (clauses.empty() && is_one_op) break;
    if (const absl::StatusOr<Case> c = cases.At(index); c.ok()) take_in(*c, step);
  }
  std::vector<std::string> parts = {OpClause(ops)};
  for (const Expression& clause : clauses) parts.push_back(clause.text());
  return Join(parts, " && ");
}

}  // namespace

std::vector<FixedIssue> FindFixedIssues(const LiveSuite& suite, std::span<const Symptom> symptoms,
                                        const RunListener& listener) {
  const std::vector<std::string>& ops = suite.cases->drawing().ops;
  std::vector<const KnownIssue*> queue;
  for (const KnownIssue& issue : suite.known) {
    const auto has_op = [&](const Step& step) { return std::ranges::count(ops, step.op) > 0; };
    const auto met = [&](const Symptom& symptom) {
      return symptom.known && symptom.id == issue.id;
    };
    if (issue.c && std::ranges::any_of(issue.c->steps, has_op) &&
        std::ranges::none_of(symptoms, met)) {
      queue.push_back(&issue);
    }
  }
  std::vector<FixedIssue> fixed;
  std::set<std::string> not_fixed;
  const auto replay = [&](const KnownIssue* issue, Target& target) {
    const absl::StatusOr<Chip> chip = LoadChip(issue->c->chip);
    return chip.ok() && ShowsAFix(*issue, Check(*issue->c, target,
                                                {&*chip, suite.pool->domain(), suite.properties}));
  };
  const auto keep = [&](const KnownIssue* issue, bool is_fixed) {
    if (!is_fixed) {
      not_fixed.insert(issue->id);
    } else if (std::ranges::count(fixed, issue->id, &FixedIssue::id) == 0) {
      fixed.push_back({issue->id, issue->link, FormerFailure(*issue)});
    }
    return absl::OkStatus();
  };
  suite.pool->ForEach(queue, listener.interrupted, replay, keep).IgnoreError();
  std::erase_if(fixed, [&](const FixedIssue& issue) { return not_fixed.contains(issue.id); });
  return fixed;
}

void CoverSymptoms(const LiveSuite& suite, std::vector<Symptom>& symptoms) {
  for (const Finding& finding : GroupSymptoms(symptoms)) {
    for (Symptom& symptom : symptoms) {
      if (symptom.known || finding.status != FindingStatus::kNew ||
          std::ranges::count(finding.members, symptom.id, &Finding::Member::id) == 0) {
        continue;
      }
      symptom.cover = CoverOf(symptom, finding.rule, *suite.cases);
    }
  }
}

absl::StatusOr<std::vector<KnownIssue>> EntriesFor(const RunState& state, const Finding& finding,
                                                   const std::string& link) {
  const SuiteState& suite = state.suites[finding.suite];
  std::vector<KnownIssue> entries;
  for (const Finding::Member& member : finding.members) {
    if (member.cover.empty()) {
      return Invalid(finding.id,
                     ": the run ended before this was studied; finish it with --resume");
    }
    ASSIGN_OR_RETURN(const Expression condition, Expression::Parse(member.cover));
    const Verdict& verdict = member.best.verdict;
    entries.push_back({.id = finding.id,
                       .condition = condition,
                       .properties = {*verdict.property},
                       .message = verdict.message,
                       .link = link,
                       .targets = {suite.target}});
  }
  entries[0].c = finding.best.c;
  entries[0].c->name = finding.id;
  return entries;
}

}  // namespace tilefuzz
