// Known issues: failures that somebody has seen and tracks, and which so do not fail a run.
// docs/known-issues.md describes the file.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generators/expression.h"
#include "properties/verdict.h"

namespace tilefuzz {

// Entries that share an id are the ways in which one bug shows.
struct KnownIssue {
  std::string id;
  Expression condition;  // About the step that failed.
  std::vector<Property> properties;
  std::string message;  // Words that the failure's message holds, in a row. Numbers do not count.
  std::string summary;
  std::string link;
  std::vector<std::string> targets;  // If empty, any.
  std::string version;               // How the target's version begins.
  std::optional<Case> c;             // Once it passes, the issue is fixed.

  bool SpeaksOf(const TargetInfo& target) const;
  bool AccountsFor(const Case& failing, const Verdict& verdict) const;
};

// An entry may name the file of its case, relative to `folder`.
absl::StatusOr<std::vector<KnownIssue>> ParseKnownIssues(std::string_view text,
                                                         const std::filesystem::path& folder);

// The entries of a file that speak of the target. None if `path` is empty.
absl::StatusOr<std::vector<KnownIssue>> LoadKnownIssues(const std::string& path,
                                                        const TargetInfo& target);

// The first that accounts for the verdict, or null.
const KnownIssue* FindKnownIssue(std::span<const KnownIssue> issues, const Case& c,
                                 const Verdict& verdict);

// Appends the entries that the file lacks, and makes it if need be. What it held stays as it was
// typed, comments included. Gives the number added.
absl::StatusOr<int> AddKnownIssues(std::span<const KnownIssue> issues,
                                   const std::filesystem::path& path);

// Whether the expression holds of the step at which a case ended.
bool HoldsOfStep(const Expression& condition, const Case& c, int step);

}  // namespace tilefuzz
