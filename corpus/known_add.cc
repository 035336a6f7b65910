// Adds entries to a file of known issues as text, since parsing and writing it anew would lose its
// comments and layout.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/file.h"
#include "core/spec_json.h"
#include "corpus/known.h"

namespace tilefuzz {
namespace {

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

// The length of the string, comment or single character with which the rest of a valid document
// starts.
size_t TokenLength(std::string_view rest) {
  constexpr std::string_view kLineEnds("\r\n\0", 3);  // As the JSON library has them.
  if (rest.starts_with("//")) return std::min(rest.find_first_of(kLineEnds), rest.size() - 1) + 1;
  if (rest.starts_with("/*")) return rest.find("*/", 2) + 2;
  if (rest[0] != '"') return 1;
  size_t end = 1;
  while (rest[end] != '"') end += rest[end] == '\\' ? 2 : 1;
  return end + 1;
}

// Puts `entries` at the end of the list of issues, which holds `had` of them. `text` is a file that
// loads. A comment after its last entry stays beside that.
absl::StatusOr<std::string> WithEntries(std::string_view text, size_t had,
                                        const std::string& entries) {
  int depth = 0;
  std::string_view key;
  for (size_t at = 0, end_of_last = 0, length = 0; at < text.size(); at += length) {
    const char c = text[at];
    length = TokenLength(text.substr(at));
    if (c == '"' && depth == 1) key = text.substr(at, length);
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
    const auto name = [](const Field& field) { return field.String(); };
    if (c == ']' && depth == 1 && ReadJson(key, name).value_or("") == "issues") {
      return Cat(text.substr(0, end_of_last), had > 0 ? "," : "", "\n", entries, "\n  ",
                 text.substr(at));
    }
    if (!absl::ascii_isspace(c)) end_of_last = at + length;
  }
  return Invalid("the end of its list of issues was not found");
}

}  // namespace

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
