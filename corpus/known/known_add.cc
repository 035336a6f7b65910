// Adds entries to a file of known issues as text, since parsing and writing it anew would lose its
// comments and layout.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "core/file.h"
#include "core/file_lock.h"
#include "core/json_tokens.h"
#include "corpus/case_id.h"
#include "corpus/known/known.h"
#include "ops/spec/write_case.h"
#include "properties/stable_words.h"

namespace tilefuzz {
namespace {

Json CasesToJson(std::span<const Case> cases) {
  Json list = Json::array();
  for (const Case& c : cases) list.push_back(ToJson(c));
  return list;
}

void AddEvidence(const KnownIssue& issue, Json& json) {
  if (!issue.only.empty()) json["only"] = issue.only;
  std::set<std::string> ids = issue.passed_ids;
  for (const Case& c : issue.passed_cases) ids.erase(CaseId(c));
  Json passed = CasesToJson(issue.passed_cases);
  for (const std::string& id : ids) passed.push_back(id);
  if (!passed.empty()) json["passed"] = std::move(passed);
  if (!issue.c) return;
  json["case"] = ToJson(*issue.c);
  const auto& [failures, tries, earlier] = issue.recurrence;
  if (failures < tries) json["rate"] = {failures, tries};
  if (!earlier.empty()) json["after"] = CasesToJson(earlier);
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
  if (properties.empty()) {
    json["outcome"] = NameOf(Outcome::kError);
  } else {
    json["property"] = one_or_more(properties);
  }
  add("message", issue.message);
  if (!issue.targets.empty()) json["target"] = one_or_more(issue.targets);
  add("version", issue.version);
  AddEvidence(issue, json);
  return json;
}

// One line per key and per case, to keep the entry readable.
std::string EntryText(const KnownIssue& issue) {
  std::vector<std::string> lines;
  const Json json = ToJson(issue);
  for (const auto& [key, value] : json.items()) {
    std::string text = ToJsonLine(value);
    if (value.is_array() && value[0].is_object()) {
      std::vector<std::string> items;
      for (const Json& item : value) items.push_back(ToJsonLine(item));
      text = Cat("[\n        ", Join(items, ",\n        "), "\n      ]");
    }
    lines.push_back(Cat("      \"", key, "\": ", text));
  }
  return Cat("    {\n", Join(lines, ",\n"), "\n    }");
}

bool IsDuplicate(const KnownIssue& a, const KnownIssue& b) {
  return a.condition.text() == b.condition.text() && a.properties == b.properties &&
         StableWords(a.message) == StableWords(b.message) && a.targets == b.targets &&
         a.version == b.version && a.only == b.only && a.passed_ids == b.passed_ids;
}

// Appends `entries` to the "issues" list, which has `old_count` items. `text` must be a valid file.
// A comment after the last entry stays next to that entry.
absl::StatusOr<std::string> WithEntries(std::string_view text, size_t old_count,
                                        const std::string& entries) {
  int depth = 0;
  std::string_view key;
  for (size_t at = 0, end_of_last = 0, length = 0; at < text.size(); at += length) {
    const char c = text[at];
    length = JsonTokenLength(text.substr(at));
    if (c == '"' && depth == 1) key = text.substr(at, length);
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
    const auto name = [](const Field& field) { return field.String(); };
    if (c == ']' && depth == 1 && ReadJson(key, name).value_or("") == "issues") {
      return Cat(text.substr(0, end_of_last), old_count > 0 ? "," : "", "\n", entries, "\n  ",
                 text.substr(at));
    }
    if (!absl::ascii_isspace(c)) end_of_last = at + length;
  }
  return Invalid("the end of its list of issues was not found");
}

}  // namespace

absl::StatusOr<int> AddKnownIssues(std::span<const KnownIssue> issues,
                                   const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const FileLock lock, FileLock::OfFile(path));
  std::string text = Cat("{\n  \"format\": ", kKnownFormat, ",\n  \"issues\": []\n}\n");
  if (std::error_code error; std::filesystem::exists(path, error)) {
    ASSIGN_OR_RETURN(text, ReadFile(path));
  }
  const auto old = ParseKnownIssues(text, path.parent_path());
  RETURN_IF_ERROR(Within(path.string(), old.status()));

  std::vector<std::string> entries;
  for (const KnownIssue& issue : issues) {
    if (std::ranges::any_of(*old, [&](const KnownIssue& x) { return IsDuplicate(x, issue); })) {
      continue;
    }
    entries.push_back(EntryText(issue));
  }
  if (entries.empty()) return 0;
  const absl::StatusOr<std::string> longer = WithEntries(text, old->size(), Join(entries, ",\n"));
  RETURN_IF_ERROR(Within(path.string(), longer.status()));
  RETURN_IF_ERROR(WriteFile(path, *longer, Durability::kSynced));
  return entries.size();
}

}  // namespace tilefuzz
