// Known issues: failures that somebody has seen and tracks, and which so do not fail a run.
// docs/known-issues.md describes the file.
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

// Words that stand in place of a file: for the target's release's corpus/known/ttnn-RELEASE.json,
// which the program carries, and for no issues at all.
inline constexpr std::string_view kTtnnIssues = "ttnn";
inline constexpr std::string_view kNoIssues = "none";

// What it takes to see a failure again.
struct Recurrence {
  // It failed in so many of so many tries. The default is a failure that always reproduced.
  int64_t failures = 4;
  int64_t tries = 4;
  std::vector<Case> earlier;  // It fails only after these.
};

// Entries that share an id are the ways in which one bug shows.
struct KnownIssue {
  std::string id;
  Expression condition;  // About the step that failed.
  // None if it is about cases that end in `error`.
  std::vector<Property> properties;
  std::string message;  // Words that the failure's message holds, in a row: see StableWords.
  std::string summary;
  std::string link;
  std::vector<std::string> targets;  // If empty, any.
  std::string version;               // How the target's version begins.
  std::optional<Case> c;             // Once it passes, the issue is fixed.
  Recurrence recurrence;             // Of that case.

  // These are by CaseId. If `only` has any, the entry excuses no other case.
  std::set<std::string> only;
  // Cases that passed when the entry was written. It excuses none of them, and a run replays those
  // that are spelled out, if the entry would otherwise excuse them.
  std::set<std::string> passed_ids;
  std::vector<Case> passed_cases;

  bool SpeaksOf(const TargetInfo& target) const;
  bool AccountsFor(const Case& failing, const Verdict& verdict) const;
  // The same, but whether or not the case once passed.
  bool Describes(const Case& failing, const Verdict& verdict) const;
};

// "0.81.1" of the version "0.81.1 on the mock device".
std::string ReleaseOf(const std::string& version);

// An entry may name the file of its case, relative to `folder`.
absl::StatusOr<std::vector<KnownIssue>> ParseKnownIssues(std::string_view text,
                                                         const std::filesystem::path& folder);

// Each source is a file, or kTtnnIssues.
absl::StatusOr<std::vector<KnownIssue>> LoadKnownIssues(const std::vector<std::string>& sources);

// A line for each of the sources whose entries do not count on this target, since they are for
// other releases of it.
std::string NoteOnOtherReleases(const std::vector<std::string>& sources, const TargetInfo& target);

std::vector<KnownIssue> IssuesOfTarget(std::vector<KnownIssue> issues, const TargetInfo& target);

// The first that accounts for the verdict, or null.
const KnownIssue* FindKnownIssue(std::span<const KnownIssue> issues, const Case& c,
                                 const Verdict& verdict);

// Appends the entries that the file lacks, and makes it if need be. What it held stays as it was
// typed, comments included. Gives the number added.
absl::StatusOr<int> AddKnownIssues(std::span<const KnownIssue> issues,
                                   const std::filesystem::path& path);

}  // namespace tilefuzz
