#include "sweeps/state/run_state.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/count.h"
#include "generators/shrink/simpler.h"

namespace tilefuzz {
namespace {

std::vector<Finding> FindingsOf(const SuiteState& suite) {
  std::vector<Finding> findings = GroupSymptoms(suite.symptoms);
  for (Finding& finding : findings) {
    const auto first = std::ranges::find(suite.symptoms, finding.first_case, &Symptom::first_case);
    if (!suite.settings.corpus.empty()) finding.saved_case = first->samples[0].drawn.c.name;
    if (!suite.settings.around.empty()) finding.at_real_size = first->samples[0].drawn;
  }
  for (const FixedIssue& issue : suite.fixed) {
    if (std::ranges::count(findings, issue.id, &Finding::id) > 0) continue;
    findings.push_back(
        {.id = issue.id, .status = FindingStatus::kFixed, .link = issue.link, .best = issue.was});
  }
  return findings;
}

// As within one suite, failures stay together until they are shown to differ.
bool BelongTogether(const Finding& a, const Finding& b) {
  const bool a_is_new = a.status == FindingStatus::kNew;
  if (a_is_new != (b.status == FindingStatus::kNew)) return false;
  return a_is_new ? MatchFindings(a, b, /*by_rules=*/false) != BugMatch::kDifferent : a.id == b.id;
}

// Merges in the same finding from a later suite.
void Absorb(Finding& finding, Finding again) {
  if (finding.status == FindingStatus::kFixed) {
    finding = std::move(again);
    return;
  }
  if (again.status == FindingStatus::kFixed) return;
  AddTo(finding.count, again.count);
  if (again.rule && !(finding.rule && finding.rule->has_rule()))
    finding.rule = std::move(again.rule);
  if (!finding.at_real_size) finding.at_real_size = std::move(again.at_real_size);
  for (Finding::Member& member : again.members) {
    const auto old = std::ranges::find(finding.members, member.id, &Finding::Member::id);
    if (old == finding.members.end()) {
      finding.members.push_back(std::move(member));
    } else {
      AddTo(old->count, member.count);
      old->ops.merge(member.ops);
      old->scope.Merge(std::move(member.scope));
      old->unscoped_ids.merge(member.unscoped_ids);
    }
  }
}

// Ids are file names, and can repeat: on two targets, or inside and outside a known issue. The
// known issue keeps the plain id.
void MakeIdsUnique(std::vector<Finding>& findings) {
  std::set<std::string> files;
  for (const bool is_new : {false, true}) {
    for (Finding& finding : findings) {
      if ((finding.status == FindingStatus::kNew) != is_new) continue;
      const std::string id = finding.id;
      for (int n = 2; !files.insert(finding.path()).second; ++n) finding.id = Cat(id, "-", n);
    }
  }
}

}  // namespace

bool OnSameTarget(const SuiteState& a, const SuiteState& b) {
  return a.target == b.target && a.target_version == b.target_version &&
         a.settings.target.faults == b.settings.target.faults;
}

Tally RunState::Total() const {
  Tally total;
  for (const SuiteState& suite : suites) total.Merge(suite.tally);
  return total;
}

bool RunState::finished() const { return std::ranges::all_of(suites, &SuiteState::finished); }

std::vector<int> RunState::MissingShards() const {
  std::vector<int> missing;
  for (int k = 1; k <= shard_count; ++k) {
    if (!shards.contains(k)) missing.push_back(k);
  }
  return missing;
}

std::vector<size_t> RunState::SuitesInSearchOrder() const {
  std::vector<size_t> order(suites.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](size_t i) { return !suites[i].settings.budget.time; });
  return order;
}

std::vector<Finding> FindingsOf(const RunState& state) {
  std::vector<Finding> all;
  for (const size_t i : state.SuitesInSearchOrder()) {
    const SuiteState& suite = state.suites[i];
    for (Finding& finding : FindingsOf(suite)) {
      finding.suite = i;
      const auto same = std::ranges::find_if(all, [&](const Finding& old) {
        return old.suite != i && OnSameTarget(state.suites[old.suite], suite) &&
               BelongTogether(old, finding);
      });
      if (same != all.end()) {
        Absorb(*same, std::move(finding));
      } else {
        all.push_back(std::move(finding));
      }
    }
  }
  MakeIdsUnique(all);
  std::ranges::stable_sort(all, {}, [](const Finding& finding) {
    return std::tuple(finding.status, finding.harm(), ComplexityOf(finding.best.c));
  });
  return all;
}

bool FailsTheGate(const RunState& state) {
  return std::ranges::any_of(state.suites, [](const SuiteState& suite) {
    return std::ranges::any_of(suite.misses, &UnexpectedCase::was_checked) ||
           !std::ranges::all_of(suite.symptoms, &Symptom::known);
  });
}

std::string ReplayCommand(const RunState& state, const Finding& finding,
                          const std::filesystem::path& folder) {
  const bool in_sequence = !finding.confirmation.earlier.empty();
  const std::filesystem::path path =
      folder / (in_sequence ? finding.sequence_path() : finding.path());
  return Cat(ShellQuote(state.program), " replay",
             ReplayFlags(state.suites[finding.suite].settings), in_sequence ? " --jobs 1 " : " ",
             ShellQuote(path.string()));
}

}  // namespace tilefuzz
