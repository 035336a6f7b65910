#include "sweeps/run_state.h"

#include <algorithm>

#include "generators/simpler.h"
#include "sweeps/count.h"

namespace tilefuzz {
namespace {

bool OnSameTarget(const SuiteState& a, const SuiteState& b) {
  return a.target == b.target && a.target_version == b.target_version &&
         a.settings.target.faults == b.settings.target.faults;
}

std::vector<Finding> FindingsOf(const SuiteState& suite) {
  std::vector<Finding> findings = GroupSymptoms(suite.symptoms);
  for (Finding& finding : findings) {
    const auto first = std::ranges::find(suite.symptoms, finding.first_case, &Symptom::first_case);
    if (!suite.settings.corpus.empty()) finding.saved_case = first->samples[0].drawn.c.name;
  }
  for (const FixedIssue& issue : suite.fixed) {
    if (std::ranges::count(findings, issue.id, &Finding::id) > 0) continue;
    findings.push_back(
        {.id = issue.id, .status = FindingStatus::kFixed, .link = issue.link, .best = issue.was});
  }
  return findings;
}

// The same cause, seen again in a later suite.
void Absorb(Finding& finding, Finding again) {
  if (finding.status == FindingStatus::kFixed) {
    finding = std::move(again);
    return;
  }
  AddTo(finding.count, again.count);
  if (!finding.rule) finding.rule = std::move(again.rule);
  for (Finding::Member& member : again.members) {
    const auto old = std::ranges::find(finding.members, member.id, &Finding::Member::id);
    if (old == finding.members.end()) {
      finding.members.push_back(std::move(member));
    } else {
      AddTo(old->count, member.count);
      old->cover = EitherCover(old->cover, member.cover);
    }
  }
}

// An id names a file, and can come twice: on two targets, or inside and outside a known issue,
// which then keeps it.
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

std::vector<Finding> FindingsOf(const RunState& state) {
  std::vector<Finding> all;
  for (size_t i = 0; i < state.suites.size(); ++i) {
    const SuiteState& suite = state.suites[i];
    for (Finding& finding : FindingsOf(suite)) {
      finding.suite = i;
      const auto same = std::ranges::find_if(all, [&](const Finding& old) {
        return old.suite < i && OnSameTarget(state.suites[old.suite], suite) &&
               (old.status == FindingStatus::kNew) == (finding.status == FindingStatus::kNew) &&
               SameCause(old, finding);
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
    return std::pair(finding.status, ComplexityOf(finding.best.c));
  });
  return all;
}

bool FailsTheGate(const RunState& state) {
  return std::ranges::any_of(state.suites, [](const SuiteState& suite) {
    return std::ranges::any_of(suite.misses, &Miss::was_checked) ||
           !std::ranges::all_of(suite.symptoms, &Symptom::known);
  });
}

absl::Status CheckSomethingWasChecked(const RunState& state) {
  if (state.Total().really_checked == 0)
    return absl::UnavailableError("no case was really checked");
  for (const SuiteState& suite : state.suites) {
    if (suite.finished && suite.tally.cases > 0 && suite.tally.really_checked == 0) {
      return absl::UnavailableError(Cat(suite.settings.name, ": no case was really checked"));
    }
    if (suite.finished && suite.tally.passed_only_unjudged()) {
      const absl::Status status = absl::UnavailableError(std::string(kNoValueJudged));
      return state.suites.size() > 1 ? Within(suite.settings.name, status) : status;
    }
    if (const auto miss = std::ranges::find(suite.misses, false, &Miss::was_checked);
        miss != suite.misses.end()) {
      return absl::UnavailableError(Cat("the saved case ", miss->name, " could not be checked"));
    }
  }
  return absl::OkStatus();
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
