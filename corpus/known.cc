#include "corpus/known.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "core/file.h"
#include "core/spec_json.h"
#include "corpus/case_files.h"
#include "ops/read_case.h"

namespace tilefuzz {
namespace {

constexpr int kKnownFormat = 1;
constexpr size_t kMostEntries = 10'000;

KnownIssue ReadEntry(const Field& entry, const std::filesystem::path& folder) {
  entry.AllowKeys(
      {"id", "summary", "link", "condition", "property", "message", "target", "version", "case"});
  const Field condition = entry["condition"];
  KnownIssue issue = {.id = entry["id"].String(),
                      .condition = condition.Checked(Expression::Parse(condition.String())),
                      .message = entry["message"].StringOr(""),
                      .summary = entry["summary"].StringOr(""),
                      .link = entry["link"].StringOr(""),
                      .targets = entry["target"].Strings(),
                      .version = entry["version"].StringOr("")};
  if (issue.id.empty()) entry["id"].Fail("is empty");
  for (const Field& property : entry["property"].OneOrMore()) {
    issue.properties.push_back(property.Enum<Property>());
  }
  if (const Field c = entry["case"]; c.present()) {
    issue.c = c.is_string() ? c.Checked(LoadCase(folder / c.String())) : ReadCase(c);
  }
  return issue;
}

Json ToJson(const KnownIssue& issue) {
  Json json = {{"id", issue.id}};
  const auto add = [&](const char* key, const std::string& text) {
    if (!text.empty()) json[key] = text;
  };
  const auto one_or_more = [](const Json& list) { return list.size() == 1 ? list[0] : list; };
  add("summary", issue.summary);
  json["link"] = issue.link;
  json["condition"] = issue.condition.text();
  Json properties = Json::array();
  for (const Property property : issue.properties) properties.push_back(NameOf(property));
  json["property"] = one_or_more(properties);
  add("message", issue.message);
  if (!issue.targets.empty()) json["target"] = one_or_more(issue.targets);
  add("version", issue.version);
  if (issue.c) json["case"] = ToJson(*issue.c);
  return json;
}

bool SameClaim(const KnownIssue& a, const KnownIssue& b) {
  return a.condition.text() == b.condition.text() && a.properties == b.properties &&
         WithoutNumbers(a.message) == WithoutNumbers(b.message) && a.targets == b.targets &&
         a.version == b.version;
}

// Of the string, comment or single character with which the rest of a valid document starts.
size_t TokenLength(std::string_view rest) {
  constexpr std::string_view kLineEnds("\r\n\0", 3);  // As the JSON library has them.
  if (rest.starts_with("//")) return std::min(rest.find_first_of(kLineEnds), rest.size() - 1) + 1;
  if (rest.starts_with("/*")) return rest.find("*/", 2) + 2;
  if (rest[0] != '"') return 1;
  size_t end = 1;
  while (rest[end] != '"') end += rest[end] == '\\' ? 2 : 1;
  return end + 1;
}

// `text` has loaded. A comment after its last entry stays beside that.
absl::StatusOr<std::string> WithEntries(std::string_view text, size_t had,
                                        const std::string& entries) {
  int depth = 0;
  std::string_view key;
  for (size_t at = 0, comma = 0, length = 0; at < text.size(); at += length) {
    const char c = text[at];
    length = TokenLength(text.substr(at));
    if (c == '"' && depth == 1) key = text.substr(at, length);
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
    const auto name = [](const Field& field) { return field.String(); };
    if (c == ']' && depth == 1 && ReadJson(key, name).value_or("") == "issues") {
      return Cat(text.substr(0, comma), had > 0 ? "," : "", "\n", entries, "\n  ", text.substr(at));
    }
    if (!absl::ascii_isspace(c)) comma = at + length;
  }
  return Invalid("the end of its list of issues was not found");
}

}  // namespace

bool KnownIssue::SpeaksOf(const TargetInfo& target) const {
  const std::string& actual = target.version;
  // "0.5" is not how 0.59.0 begins, though "0.59" is.
  const bool same_version = version.empty() || (actual.starts_with(version) &&
                                                !absl::ascii_isdigit(actual[version.size()]));
  return same_version && (targets.empty() || std::ranges::count(targets, target.name) > 0);
}

bool KnownIssue::AccountsFor(const Case& failing, const Verdict& verdict) const {
  return verdict.failed() && std::ranges::count(properties, *verdict.property) > 0 &&
         absl::StrContains(WithoutNumbers(verdict.message), WithoutNumbers(message)) &&
         HoldsOfStep(condition, failing, verdict.step);
}

bool HoldsOfStep(const Expression& condition, const Case& c, int step) {
  const std::vector<TracedStep> traced = Trace(c);
  const size_t index = std::min<size_t>(step, traced.size() - 1);
  return condition.Holds({c, index, traced[index]});
}

absl::StatusOr<std::vector<KnownIssue>> ParseKnownIssues(std::string_view text,
                                                         const std::filesystem::path& folder) {
  return ReadJson(text, [&](const Field& root) {
    root.CheckFormat(kKnownFormat);
    root.AllowKeys({"format", "issues"});
    std::vector<KnownIssue> issues;
    for (const Field& entry : root["issues"].Items(0, kMostEntries)) {
      issues.push_back(ReadEntry(entry, folder));
    }
    return issues;
  });
}

absl::StatusOr<std::vector<KnownIssue>> LoadKnownIssues(const std::string& path,
                                                        const TargetInfo& target) {
  if (path.empty()) return std::vector<KnownIssue>();
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  auto issues = ParseKnownIssues(text, std::filesystem::path(path).parent_path());
  RETURN_IF_ERROR(Within(path, issues.status()));
  std::erase_if(*issues, [&](const KnownIssue& issue) { return !issue.SpeaksOf(target); });
  return issues;
}

const KnownIssue* FindKnownIssue(std::span<const KnownIssue> issues, const Case& c,
                                 const Verdict& verdict) {
  const auto found = std::ranges::find_if(
      issues, [&](const KnownIssue& issue) { return issue.AccountsFor(c, verdict); });
  return found == issues.end() ? nullptr : &*found;
}

absl::StatusOr<int> AddKnownIssues(std::span<const KnownIssue> issues,
                                   const std::filesystem::path& path) {
  std::string text = Cat("{\n  \"format\": ", kKnownFormat, ",\n  \"issues\": []\n}\n");
  if (std::error_code error; std::filesystem::exists(path, error)) {
    ASSIGN_OR_RETURN(text, ReadFile(path));
  }
  const auto old = ParseKnownIssues(text, path.parent_path());
  RETURN_IF_ERROR(Within(path.string(), old.status()));

  std::vector<std::string> entries;
  for (const KnownIssue& issue : issues) {
    if (std::ranges::any_of(*old, [&](const KnownIssue& x) { return SameClaim(x, issue); })) {
      continue;
    }
    std::string entry = ToJsonDocument(ToJson(issue));
    entry.pop_back();
    entries.push_back("    " + absl::StrReplaceAll(entry, {{"\n", "\n    "}}));
  }
  if (entries.empty()) return 0;
  const absl::StatusOr<std::string> longer = WithEntries(text, old->size(), Join(entries, ",\n"));
  RETURN_IF_ERROR(Within(path.string(), longer.status()));
  RETURN_IF_ERROR(WriteFile(path, *longer));
  return entries.size();
}

}  // namespace tilefuzz
