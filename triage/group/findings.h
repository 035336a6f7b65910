// A finding for each cause. Grouping works on saved symptoms alone, so `merge` needs no target.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "properties/harm.h"
#include "triage/group/symptom.h"

namespace tilefuzz {

enum class FindingStatus : uint8_t { kNew, kKnown, kFixed };

constexpr std::array<std::string_view, 3> EnumNames(FindingStatus) {
  return {"new", "known", "fixed"};
}

struct Finding {
  // One of its symptoms.
  struct Member {
    std::string id;
    int64_t count = 0;
    int64_t first_case = 0;
    Failure best;
    std::set<std::string> ops;
    Scope scope;
    std::set<std::string> unscoped_ids;  // Of the cases seen that meet no condition of the scope.
  };

  std::string id;  // That of its first symptom, so that triage does not change it.
  FindingStatus status = FindingStatus::kNew;
  std::string link;  // Of a known issue.
  size_t suite = 0;  // The first in which it showed.
  int64_t count = 0;
  int64_t first_case = 0;  // An index into that suite's cases.
  // The name of that case, if it was a saved one.
  std::string saved_case;

  // If it is fixed: the known issue's case, and a verdict that has only the property that broke.
  Failure best;
  // As it was drawn around a network's call, before shrinking; or else a call of a real network.
  std::optional<Failure> at_real_size;
  std::vector<EarlierRelease> earlier_releases;
  Confirmation confirmation = {Reproduces::kNotTried};
  std::optional<Explanation> rule;
  std::optional<Effects> effects;  // On `best`.
  bool cut_short = false;          // The time ran out while it was being shrunk.
  std::vector<Member> members;

  const std::string& op() const { return FailingOp(best); }
  Harm harm() const;
  std::string title() const;
  std::string why_unusual() const;  // See WhyUnusual.
  // All that it hit, with op() first.
  std::vector<std::string> ops() const;

  // These are relative to the run's folder.
  std::string path() const { return Cat("findings/", SafeFileName(id), ".json"); }
  std::string path_of(const Member& member) const {
    return members.size() == 1
               ? path()
               : Cat("members/", SafeFileName(id), ".", SafeFileName(member.id), ".json");
  }
  std::string real_size_path() const {
    return Cat("members/", SafeFileName(id), ".real-size.json");
  }
  // The earlier cases and then this one, if it needs them.
  std::string sequence_path() const {
    return Cat("findings/", SafeFileName(id), ".sequence.jsonl");
  }
  std::string branch_path(size_t branch) const {
    return Cat("members/", SafeFileName(id), ".branch-", branch + 1, ".json");
  }
};

// "Of earlier releases, it fails on 0.80.0, and passes on 0.79.0." Empty if no earlier release was
// tried.
std::string DescribeEarlierReleases(const Finding& finding);

// For findings of different suites or runs. Their rules count as evidence only if `by_rules`.
BugMatch MatchFindings(const Finding& a, const Finding& b, bool by_rules);

// Of one suite. Each symptom is a member of one finding, and a known one is alone in its own.
std::vector<Finding> GroupSymptoms(std::span<const Symptom> symptoms);

}  // namespace tilefuzz
