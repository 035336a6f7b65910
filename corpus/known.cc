#include "corpus/known.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/file.h"
#include "core/json.h"
#include "corpus/case_files.h"
#include "ops/read_case.h"
#include "targets/target_names.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostEntries = 10'000;

// By the names of their files.
constexpr std::pair<std::string_view, std::string_view> kTtnnLists[] = {
#include "ttnn_issues.inc"
};
// By the paths with which those lists name them.
constexpr std::pair<std::string_view, std::string_view> kTtnnCases[] = {
#include "ttnn_cases.inc"
};

using CaseLoader = std::function<absl::StatusOr<Case>(const std::string& path)>;

// A name that no target can have would switch the entry off without a word.
std::string ReadTarget(const Field& field) {
  const std::string name = field.String();
  if (const absl::Status named = CheckTargetName(name); !named.ok()) field.Fail(MessageOf(named));
  return std::filesystem::path(name).filename();
}

KnownIssue ReadEntry(const Field& entry, const CaseLoader& load_case) {
  entry.AllowKeys(
      {"id", "summary", "link", "condition", "property", "message", "target", "version", "case"});
  const Field condition = entry["condition"];
  KnownIssue issue = {.id = entry["id"].String(),
                      .condition = condition.Checked(Expression::Parse(condition.String())),
                      .message = entry["message"].StringOr(""),
                      .summary = entry["summary"].StringOr(""),
                      .link = entry["link"].StringOr(""),
                      .version = entry["version"].StringOr("")};
  if (issue.id.empty()) entry["id"].Fail("is empty");
  for (const Field& property : entry["property"].OneOrMore()) {
    issue.properties.push_back(property.Enum<Property>());
  }
  if (const Field targets = entry["target"]; targets.present()) {
    for (const Field& target : targets.OneOrMore()) issue.targets.push_back(ReadTarget(target));
  }
  if (const Field c = entry["case"]; c.present()) {
    issue.c = c.is_string() ? c.Checked(load_case(c.String())) : ReadCase(c);
  }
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

// The entries of every list, each of which speaks only of its list's release.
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

// "0.5" is not how 0.59.0 begins, though "0.59" is.
bool BeginsWith(const std::string& version, const std::string& start) {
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

bool KnownIssue::SpeaksOf(const TargetInfo& target) const {
  const bool same_version = version.empty() || BeginsWith(target.version, version);
  return same_version && (targets.empty() || std::ranges::count(targets, target.name) > 0);
}

bool KnownIssue::AccountsFor(const Case& failing, const Verdict& verdict) const {
  return verdict.failed() && std::ranges::count(properties, *verdict.property) > 0 &&
         absl::StrContains(WithoutNumbers(verdict.message), WithoutNumbers(message)) &&
         condition.HoldsAt(failing, verdict.step);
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

std::string NoteOnMissingTtnnList(const std::vector<std::string>& sources,
                                  const TargetInfo& target) {
  const bool is_ttnn = target.name.starts_with("ttnn") && !IsPythonFile(target.name);
  if (!is_ttnn || std::ranges::count(sources, kTtnnIssues) == 0) return "";
  std::vector<std::string> releases;
  for (const auto& [file, text] : kTtnnLists) {
    releases.push_back(ReleaseOfList(file));
    if (BeginsWith(target.version, releases.back())) return "";
  }
  return Cat("--known ", kTtnnIssues, " sets nothing aside: tilefuzz has no list for TTNN ",
             target.version.substr(0, target.version.find(' ')), ", only for ",
             Join(releases, ", "), "\n");
}

std::vector<KnownIssue> IssuesOfTarget(std::vector<KnownIssue> issues, const TargetInfo& target) {
  std::erase_if(issues, [&](const KnownIssue& issue) { return !issue.SpeaksOf(target); });
  return issues;
}

const KnownIssue* FindKnownIssue(std::span<const KnownIssue> issues, const Case& c,
                                 const Verdict& verdict) {
  const auto found = std::ranges::find_if(
      issues, [&](const KnownIssue& issue) { return issue.AccountsFor(c, verdict); });
  return found == issues.end() ? nullptr : &*found;
}

}  // namespace tilefuzz
