#include "sweeps/known_entries.h"

#include <algorithm>

#include "corpus/case_id.h"
#include "properties/stable_words.h"
#include "sweeps/retry.h"

namespace tilefuzz {
namespace {

// Failures with the same property and message, which an entry lists by case id.
struct FailureGroup {
  Verdict verdict;
  std::set<std::string> ops;
  std::set<std::string> ids;
};

FailureGroup& GroupFor(const Verdict& verdict, std::vector<FailureGroup>& all) {
  const auto group = std::ranges::find_if(all, [&](const FailureGroup& other) {
    return other.verdict.property == verdict.property &&
           StableWords(other.verdict.message) == StableWords(verdict.message);
  });
  return group == all.end() ? all.emplace_back(FailureGroup{verdict}) : *group;
}

// The failures saved in the run's folder. A rule's branches are assumed to fail like the root.
std::vector<Failure> SavedFailures(const Finding& finding) {
  std::vector<Failure> failures = {finding.best};
  for (const Finding::Member& member : finding.members) failures.push_back(member.best);
  if (finding.at_real_size) failures.push_back(*finding.at_real_size);
  for (size_t i = 1; finding.rule && i < finding.rule->branches.size(); ++i) {
    Failure& branch =
        failures.emplace_back(Failure{finding.rule->branches[i].shrunk, finding.best.verdict});
    branch.verdict.step = static_cast<int>(branch.c.steps.size()) - 1;
  }
  return failures;
}

}  // namespace

absl::StatusOr<std::vector<KnownIssue>> EntriesFor(const RunState& state, const Finding& finding,
                                                   const std::string& link) {
  const SuiteState& suite = state.suites[finding.suite];
  std::vector<KnownIssue> entries;
  const auto add = [&](const std::string& text, const Verdict& verdict) -> absl::Status {
    ASSIGN_OR_RETURN(const Expression condition, ParseCondition(text));
    entries.push_back({.id = finding.id,
                       .condition = condition,
                       .properties = {*verdict.property},
                       .message = verdict.message,
                       .link = link,
                       .targets = {suite.target},
                       .version = ReleaseOf(suite.target_version)});
    return absl::OkStatus();
  };

  std::vector<FailureGroup> groups;
  for (const Finding::Member& member : finding.members) {
    for (const std::string& condition : member.scope.conditions) {
      RETURN_IF_ERROR(add(condition, member.best.verdict));
      entries.back().passed_ids = member.scope.passed_ids;
    }
    if (member.unscoped_ids.empty()) continue;
    FailureGroup& group = GroupFor(member.best.verdict, groups);
    group.ops.insert(member.ops.begin(), member.ops.end());
    group.ids.insert(member.unscoped_ids.begin(), member.unscoped_ids.end());
  }
  for (const Failure& failure : SavedFailures(finding)) {
    if (FindKnownIssue(entries, failure.c, failure.verdict) != nullptr) continue;
    FailureGroup& group = GroupFor(failure.verdict, groups);
    group.ops.insert(FailingOp(failure));
    group.ids.insert(CaseId(failure.c));
  }
  for (FailureGroup& each : groups) {
    RETURN_IF_ERROR(add(OpClause(each.ops), each.verdict));
    entries.back().only = std::move(each.ids);
  }

  const KnownIssue* const own = FindKnownIssue(entries, finding.best.c, finding.best.verdict);
  if (own == nullptr) return Invalid(finding.id, ": no entry can match its case");
  std::swap(entries[0], entries[own - entries.data()]);
  KnownIssue& first = entries[0];
  first.c = finding.best.c;
  first.c->name = finding.id;
  first.recurrence = RecurrenceOf(state, finding);
  first.passed_cases = finding.members[0].scope.passed_cases;
  for (const Case& c : first.passed_cases) first.passed_ids.insert(CaseId(c));
  return entries;
}

std::string OpClause(const std::set<std::string>& ops) {
  return ops.size() == 1 ? Cat("op == ", *ops.begin()) : Cat("op in [", Join(ops), "]");
}

}  // namespace tilefuzz
