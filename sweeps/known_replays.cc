#include "sweeps/known_replays.h"

#include <algorithm>
#include <set>

#include "corpus/case_id.h"
#include "sweeps/retry.h"

namespace tilefuzz {
namespace {

struct Replay {
  const SearchedSuite* suite;
  const KnownIssue* issue;
  const Case* c;
};

// Each case once for each issue, on the first suite that has one of its ops.
std::vector<Replay> ReplaysOf(const TriageWork& work, const auto& cases_of) {
  std::vector<Replay> replays;
  std::set<std::string> taken;
  for (const SearchedSuite& suite : work.suites) {
    const auto has_op = [&](const Step& step) {
      return std::ranges::count(suite.state.ops, step.op) > 0;
    };
    for (const KnownIssue& issue : suite.live.known) {
      for (const Case* c : cases_of(issue)) {
        if (std::ranges::any_of(c->steps, has_op) && taken.insert(issue.id + CaseId(*c)).second) {
          replays.push_back({&suite, &issue, c});
        }
      }
    }
  }
  return replays;
}

std::optional<Retried> Run(const Replay& replay, Target& target, const TriageWork& work,
                           bool once) {
  const absl::StatusOr<Chip> chip = LoadChip(replay.c->chip);
  if (!chip.ok()) return std::nullopt;
  const TriageContext context = {target,
                                 {&*chip, work.pool().domain(), replay.suite->live.properties},
                                 [&] { return once || work.IsOver(); }};
  return Retry(*replay.c, once ? Recurrence() : replay.issue->recurrence, context);
}

std::vector<const Case*> PassedCasesMatching(const KnownIssue& issue) {
  std::vector<const Case*> cases;
  for (const Case& c : issue.passed_cases) {
    if (issue.only.empty() && HoldsAtEnd(issue.condition, c)) cases.push_back(&c);
  }
  return cases;
}

bool WasMatched(const KnownIssue& issue, const TriageWork& work) {
  return std::ranges::any_of(work.suites, [&](const SearchedSuite& suite) {
    return std::ranges::any_of(suite.state.symptoms, [&](const Symptom& symptom) {
      return symptom.IsOfKind(issue.id, /*is_known=*/true);
    });
  });
}

// A case that no longer fails proves no fix if the property was not checked, or if the call is now
// wrongly refused.
bool ShowsAFix(const KnownIssue& issue, const Retried& retried) {
  const Verdict& verdict = retried.verdict;
  const auto checked = [&](Property property) { return verdict.checked.Has(property); };
  return retried.enough && !MissedExpectation(*issue.c, verdict) && verdict.checked_an_op() &&
         std::ranges::any_of(issue.properties, checked);
}

Failure FormerFailure(const KnownIssue& issue) {
  return {*issue.c,
          {.outcome = Outcome::kFail,
           .property = issue.properties[0],
           .step = static_cast<int>(issue.c->steps.size()) - 1,
           .message = issue.summary}};
}

}  // namespace

void FindWidenedIssues(const TriageWork& work) {
  const std::vector<Replay> replays = ReplaysOf(work, PassedCasesMatching);
  if (!replays.empty()) work.listener.on_phase("Replaying the passing cases of known issues");
  const auto run = [&](const Replay& replay, Target& target) {
    return Run(replay, target, work, /*once=*/true);
  };
  const auto keep = [&](const Replay& replay, const std::optional<Retried>& result) {
    if (!result || !replay.issue->Describes(*replay.c, result->verdict)) return absl::OkStatus();
    std::vector<UnexpectedCase>& misses = replay.suite->state.misses;
    const UnexpectedCase miss = {
        .name = Cat(CaseId(*replay.c), " of the known issue ", replay.issue->id),
        .reason = Cat("it passed when that was written, and now: ", result->verdict.message, "\n",
                      *replay.c)};
    if (std::ranges::count(misses, miss.name, &UnexpectedCase::name) == 0) {
      work.listener.change([&] { misses.push_back(miss); });
    }
    return absl::OkStatus();
  };
  work.pool().ForEach(replays, work.listener.interrupted, run, keep).IgnoreError();
}

void FindFixedIssues(const TriageWork& work) {
  const std::vector<Replay> replays = ReplaysOf(work, [&](const KnownIssue& issue) {
    const bool may_be_fixed = issue.c && !issue.properties.empty() && !WasMatched(issue, work);
    return may_be_fixed ? std::vector{&*issue.c} : std::vector<const Case*>();
  });
  std::set<const Replay*> fixed;
  const auto run = [&](const Replay& replay, Target& target) {
    work.listener.on_phase(
        Cat("Replaying known issue ", &replay - replays.data() + 1, " of ", replays.size()));
    return Run(replay, target, work, /*once=*/false);
  };
  const auto keep = [&](const Replay& replay, const std::optional<Retried>& result) {
    if (result && ShowsAFix(*replay.issue, *result)) fixed.insert(&replay);
    return absl::OkStatus();
  };
  work.pool()
      .ForEach(
          replays, [&] { return work.IsOver(); }, run, keep)
      .IgnoreError();

  // Every case of an id must have passed.
  std::set<std::string> skipped_ids;
  for (const Replay& replay : replays) {
    if (!fixed.contains(&replay)) skipped_ids.insert(replay.issue->id);
  }
  work.listener.change([&] {
    for (const SearchedSuite& suite : work.suites) suite.state.fixed.clear();
    for (const auto& [suite, issue, c] : replays) {
      if (!skipped_ids.insert(issue->id).second) continue;
      suite->state.fixed.push_back({issue->id, issue->link, FormerFailure(*issue)});
    }
  });
}

}  // namespace tilefuzz
