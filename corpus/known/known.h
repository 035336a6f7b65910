// Known issues: tracked failures that do not fail a run. docs/ci.md describes the file.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "features/conditions.h"
#include "properties/verdict.h"

namespace tilefuzz {

inline constexpr int kKnownFormat = 1;

// Accepted in place of a file name: "ttnn" is the built-in corpus/known/ttnn-RELEASE.json for the
// target's release, and "none" is no issues.
inline constexpr std::string_view kTtnnIssues = "ttnn";
inline constexpr std::string_view kNoIssues = "none";

// How to reproduce a failure.
struct Recurrence {
  // It failed in `failures` of `tries` runs. The default means that it always reproduces.
  int64_t failures = 4;
  int64_t tries = 4;
  std::vector<Case> earlier;  // It fails only after these.
};

// Entries that share an id are different symptoms of one bug.
struct KnownIssue {
  std::string id;
  Expression condition;  // About the step that failed.
  // Empty if the entry is for cases that end in `error`.
  std::vector<Property> properties;
  std::string message;  // A substring of the failure's message, compared by StableWords.
  std::string summary;
  std::string cause;
  std::string link;
  std::vector<std::string> targets;  // If empty, any.
  std::string version;               // A prefix of the target's version.
  std::optional<Case> c;             // Once it passes, the issue is fixed.
  Recurrence recurrence;             // Of that case.

  // These are by CaseId. If `only` has any, the entry excuses no other case.
  std::set<std::string> only;
  // Cases that passed when the entry was written, which it never excuses. A run replays those
  // stored in full, if they match the entry's condition.
  std::set<std::string> passed_ids;
  std::vector<Case> passed_cases;

  bool AppliesTo(const TargetInfo& target) const;
  bool AccountsFor(const Case& failing, const Verdict& verdict) const;
  // Like AccountsFor, but ignores `passed_ids`.
  bool Describes(const Case& failing, const Verdict& verdict) const;
};

// "0.81.1" of the version "0.81.1 on the mock device".
std::string ReleaseOf(const std::string& version);

// An entry may name the file of its case, relative to `folder`.
absl::StatusOr<std::vector<KnownIssue>> ParseKnownIssues(std::string_view text,
                                                         const std::filesystem::path& folder);

// Each source is a file, or kTtnnIssues.
absl::StatusOr<std::vector<KnownIssue>> LoadKnownIssues(const std::vector<std::string>& sources);

// One warning line for each source whose entries are ignored because they are for other releases of
// this target.
std::string NoteOnOtherReleases(const std::vector<std::string>& sources, const TargetInfo& target);

std::vector<KnownIssue> IssuesOfTarget(std::vector<KnownIssue> issues, const TargetInfo& target);

// The first that accounts for the verdict, or null.
const KnownIssue* FindKnownIssue(std::span<const KnownIssue> issues, const Case& c,
                                 const Verdict& verdict);

// Appends the entries that the file lacks, creating it if needed. Existing text and comments are
// kept. Returns the number added.
absl::StatusOr<int> AddKnownIssues(std::span<const KnownIssue> issues,
                                   const std::filesystem::path& path);

}  // namespace tilefuzz
