#include "corpus/known/known.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/file.h"
#include "core/json.h"
#include "corpus/case_files.h"
#include "corpus/case_id.h"
#include "ops/spec/read_case.h"
#include "properties/stable_words.h"
#include "targets/target_names.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostEntries = 10'000;

using namespace std::string_view_literals;

// By the names of their files.
constexpr std::pair<std::string_view, std::string_view> kTtnnLists[] = {
#include "ttnn_issues.inc"
};
// By the paths with which those lists name them.
constexpr std::pair<std::string_view, std::string_view> kTtnnCases[] = {
#include "ttnn_cases.inc"
};

using CaseLoader = std::function<absl::StatusOr<Case>(const std::string& path)>;

// A misspelled target name would silently disable the entry.
std::string ReadTarget(const Field& field) {
  const std::string name = field.String();
  if (const absl::Status named = CheckTargetName(name); !named.ok()) field.Fail(MessageOf(named));
  return std::filesystem::path(name).filename();
}

std::vector<Property> ReadProperties(const Field& entry) {
  std::vector<Property> properties;
  if (entry.Has("outcome") && entry["outcome"].Enum<Outcome>() != Outcome::kFail) {
    if (entry["outcome"].Enum<Outcome>() != Outcome::kError) {
      entry["outcome"].Fail("must be fail or error");
    }
    if (entry.Has("property")) entry["property"].Fail("an error breaks none");
    if (StableWords(entry["message"].String()).empty()) entry["message"].Fail("must say why");
    return properties;
  }
  for (const Field& property : entry["property"].OneOrMore()) {
    properties.push_back(property.Enum<Property>());
  }
  return properties;
}

Recurrence ReadRecurrence(const Field& entry) {
  Recurrence recurrence;
  if (entry.Has("rate")) {
    const std::vector<Field> rate = entry["rate"].Items(2, 2);
    recurrence.tries = rate[1].Count();
    recurrence.failures = rate[0].Integer(1, recurrence.tries);
  }
  if (entry.Has("after")) {
    for (const Field& c : entry["after"].Items()) recurrence.earlier.push_back(ReadCase(c));
  }
  return recurrence;
}

void ReadOnlyAndPassed(const Field& entry, KnownIssue& issue) {
  if (entry.Has("only")) {
    for (const Field& id : entry["only"].Items(1)) issue.only.insert(id.String());
  }
  if (!entry.Has("passed")) return;
  for (const Field& c : entry["passed"].Items()) {
    issue.passed_ids.insert(c.is_string() ? c.String()
                                          : CaseId(issue.passed_cases.emplace_back(ReadCase(c))));
  }
}

KnownIssue ReadEntry(const Field& entry, const CaseLoader& load_case) {
  entry.AllowKeys({"id", "summary", "cause", "link", "condition", "property", "outcome", "message",
                   "target", "version", "only", "passed", "case", "rate", "after"});
  const Field condition = entry["condition"];
  KnownIssue issue = {.id = entry["id"].String(),
                      .condition = condition.Checked(ParseCondition(condition.String())),
                      .message = entry["message"].StringOr(""),
                      .summary = entry["summary"].StringOr(""),
                      .cause = entry["cause"].StringOr(""),
                      .link = entry["link"].StringOr(""),
                      .version = entry["version"].StringOr("")};
  if (issue.id.empty()) entry["id"].Fail("is empty");
  issue.properties = ReadProperties(entry);
  if (const Field targets = entry["target"]; targets.present()) {
    for (const Field& target : targets.OneOrMore()) issue.targets.push_back(ReadTarget(target));
  }
  if (const Field c = entry["case"]; c.present()) {
    issue.c = c.is_string() ? c.Checked(load_case(c.String())) : ReadCase(c);
  }
  issue.recurrence = ReadRecurrence(entry);
  ReadOnlyAndPassed(entry, issue);
  return issue;
}

absl::StatusOr<std::vector<KnownIssue>> ReadIssues(std::string_view text,
                                                   const CaseLoader& load_case) {
  return ReadJson(text, [&](const Field& root) {
    root.CheckFormat(kKnownFormat);
    root.AllowKeys({"format", "issues"});
    std::vector<KnownIssue> issues;
    for (const Field& entry : root["issues"].Items(0, kMostEntries)) {
      issues.push_back(ReadEntry(entry, load_case));
    }
    return issues;
  });
}

absl::StatusOr<Case> LoadTtnnCase(const std::string& path) {
  for (const auto& [name, text] : kTtnnCases) {
    if (name == path) return CaseText{path, 0, std::string(text)}.Parse();
  }
  return Invalid(path, " is not built into the program");
}

std::string ReleaseOfList(std::string_view file) {
  return std::filesystem::path(file.substr(file.find('-') + 1)).stem();
}

// The entries of all built-in lists, each restricted to its list's release.
absl::StatusOr<std::vector<KnownIssue>> LoadTtnnLists() {
  std::vector<KnownIssue> all;
  for (const auto& [file, text] : kTtnnLists) {
    ASSIGN_OR_RETURN(std::vector<KnownIssue> issues, ReadIssues(text, LoadTtnnCase));
    for (KnownIssue& issue : issues) {
      issue.version = ReleaseOfList(file);
      all.push_back(std::move(issue));
    }
  }
  return all;
}

// "0.81" is a prefix of version 0.81.1, but "0.8" is not.
bool HasVersionPrefix(const std::string& version, const std::string& start) {
  return version.starts_with(start) && !absl::ascii_isdigit(version[start.size()]);
}

absl::StatusOr<std::vector<KnownIssue>> LoadSource(const std::string& source) {
  if (source == kTtnnIssues) return LoadTtnnLists();
  ASSIGN_OR_RETURN(const std::string text, ReadFile(source));
  auto issues = ParseKnownIssues(text, std::filesystem::path(source).parent_path());
  RETURN_IF_ERROR(Within(source, issues.status()));
  return issues;
}

}  // namespace

bool KnownIssue::AppliesTo(const TargetInfo& target) const {
  const bool same_version = version.empty() || HasVersionPrefix(target.version, version);
  return same_version && (targets.empty() || std::ranges::count(targets, target.name) > 0);
}

bool KnownIssue::AccountsFor(const Case& failing, const Verdict& verdict) const {
  return Describes(failing, verdict) &&
         (passed_ids.empty() || !passed_ids.contains(CaseId(failing)));
}

bool KnownIssue::Describes(const Case& failing, const Verdict& verdict) const {
  const bool same_outcome =
      properties.empty()
          ? verdict.outcome == Outcome::kError && !verdict.target_lost
          : verdict.failed() && std::ranges::count(properties, *verdict.property) > 0;
  return same_outcome && absl::StrContains(StableWords(verdict.message), StableWords(message)) &&
         HoldsAt(condition, failing, verdict.step) &&
         (only.empty() || only.contains(CaseId(failing)));
}

std::string ReleaseOf(const std::string& version) {
  return version.substr(0, version.find(" on "));
}

absl::StatusOr<std::vector<KnownIssue>> ParseKnownIssues(std::string_view text,
                                                         const std::filesystem::path& folder) {
  return ReadIssues(text, [&](const std::string& path) { return LoadCase(folder / path); });
}

absl::StatusOr<std::vector<KnownIssue>> LoadKnownIssues(const std::vector<std::string>& sources) {
  std::vector<KnownIssue> all;
  for (const std::string& source : sources) {
    ASSIGN_OR_RETURN(std::vector<KnownIssue> issues, LoadSource(source));
    std::ranges::move(issues, std::back_inserter(all));
  }
  return all;
}

std::string NoteOnOtherReleases(const std::vector<std::string>& sources, const TargetInfo& target) {
  std::string notes;
  for (const std::string& source : sources) {
    std::set<std::string> releases;
    int ignored = 0;
    bool any_applies = false;
    for (const KnownIssue& issue : LoadSource(source).value_or(std::vector<KnownIssue>())) {
      if (issue.AppliesTo(target)) {
        any_applies = true;
      } else if (issue.AppliesTo({.name = target.name, .version = issue.version})) {
        releases.insert(issue.version);
        ++ignored;
      }
    }
    if (ignored == 0 || (source == kTtnnIssues && any_applies)) continue;
    const std::string release = ReleaseOf(target.version);
    notes += source == kTtnnIssues
                 ? Cat("--known ", source, " sets nothing aside: tilefuzz has no list for TTNN ",
                       release, ", only for ", Join(releases), "\n")
                 : Cat(source, ": ", ignored, " of its entries do not count: they are for version ",
                       Join(releases), ", and this is \"", release, "\"\n");
  }
  return notes;
}

std::vector<KnownIssue> IssuesOfTarget(std::vector<KnownIssue> issues, const TargetInfo& target) {
  std::erase_if(issues, [&](const KnownIssue& issue) { return !issue.AppliesTo(target); });
  return issues;
}

const KnownIssue* FindKnownIssue(std::span<const KnownIssue> issues, const Case& c,
                                 const Verdict& verdict) {
  const auto found = std::ranges::find_if(
      issues, [&](const KnownIssue& issue) { return issue.AccountsFor(c, verdict); });
  return found == issues.end() ? nullptr : &*found;
}

}  // namespace tilefuzz
