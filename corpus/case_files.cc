#include "corpus/case_files.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "core/file.h"
#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

namespace fs = std::filesystem;

// Hidden files belong to editors and archivers, and are skipped.
bool HoldsCases(const fs::path& path) {
  return (HasExtension(path.native(), ".json") || HasExtension(path.native(), ".jsonl")) &&
         !path.filename().string().starts_with('.') && !IsResultOfRun(path);
}

// Follows links, but enters no folder twice.
absl::Status FindFiles(const fs::path& folder, std::set<fs::path>& entered,
                       std::vector<fs::path>& files) {
  std::error_code error;
  if (!entered.insert(fs::canonical(folder, error)).second) return absl::OkStatus();
  std::vector<fs::path> paths;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    paths.push_back(entry->path());
  }
  absl::Status status = error ? Invalid(folder.string(), ": ", error.message()) : absl::OkStatus();
  std::ranges::sort(paths);
  for (const fs::path& path : paths) {
    if (fs::is_directory(path, error)) {
      status.Update(FindFiles(path, entered, files));
    } else if (HoldsCases(path)) {
      files.push_back(path);
    } else if (error && !path.filename().string().starts_with('.')) {
      // A dangling link may have pointed to a folder of cases.
      status.Update(Invalid(path.string(), ": ", error.message()));
    }
  }
  return status;
}

absl::string_view Stripped(const std::string& line) {
  return absl::StripAsciiWhitespace(absl::StripPrefix(line, "\xEF\xBB\xBF"));
}

bool IsBlankOrComment(const std::string& line) {
  const absl::string_view text = Stripped(line);
  const bool is_block_comment = absl::StartsWith(text, "/*") && text.find("*/") == text.size() - 2;
  return text.empty() || is_block_comment || absl::StartsWith(text, "//") ||
         absl::StartsWith(text, "#");
}

// A problem with the whole .jsonl file that this line reveals. Reading further would repeat the
// error for every line.
std::optional<std::string> WholeFileProblem(const std::string& line, int64_t number) {
  if (std::ssize(line) > kMaxDocumentBytes) {
    return Cat("is over the limit of ", kMaxDocumentBytes >> 20, " MiB");
  }
  if (number > 1) return std::nullopt;
  if (line.find('\0') != std::string::npos) return "has a NUL byte, as text saved as UTF-16 has";
  if (Stripped(line) == "{" || Stripped(line).substr(0, 1) == "[") {
    return "a .jsonl file has a whole case on each line, and no list around them";
  }
  return std::nullopt;
}

// Like std::getline, but stops once the line is over the limit.
bool ReadLine(std::istream& in, std::string& line) {
  std::array<char, 4096> part;
  while (std::ssize(line) <= kMaxDocumentBytes) {
    in.getline(part.data(), part.size());
    const bool found_end = in.good();
    line.append(part.data(), in.gcount() - (found_end ? 1 : 0));
    if (found_end || in.eof() || in.bad()) return found_end || !line.empty();
    in.clear();
  }
  return true;
}

}  // namespace

std::string CaseText::Origin() const {
  return line == 0 ? path.string() : Cat(path.string(), ":", line);
}

absl::StatusOr<Case> CaseText::Parse() const {
  RETURN_IF_ERROR(text.status());
  absl::StatusOr<Case> c = ParseCase(*text);
  if (!c.ok()) {
    const bool has_more =
        line == 0 && MessageOf(c.status()).ends_with("'{'; expected end of input");
    return Invalid(Origin(), ": ", MessageOf(c.status()),
                   has_more ? ". A file with a case on each line must be named .jsonl" : "");
  }
  if (c->name.empty())
    c->name = line == 0 ? path.stem().string() : Cat(path.stem().string(), "-", line);
  return c;
}

std::optional<CaseText> CaseFiles::Next() {
  while (true) {
    if (std::optional<CaseText> line = NextLine()) return line;
    if (pending_.empty()) return std::nullopt;
    const fs::path path = std::move(pending_.front());
    pending_.pop_front();
    if (std::error_code unreadable; fs::is_directory(path, unreadable)) {
      if (absl::Status status = Expand(path); !status.ok()) return CaseText{path, 0, status};
    } else if (HasExtension(path.native(), ".jsonl")) {
      lines_.open(path, std::ios::binary);
      if (!lines_.is_open()) return CaseText{path, 0, FileError(path)};
      lines_path_ = path;
      line_ = 0;
    } else {
      return CaseText{path, 0, ReadFile(path)};
    }
  }
}

std::optional<CaseText> CaseFiles::NextLine() {
  if (!lines_.is_open()) return std::nullopt;
  for (std::string text; ReadLine(lines_, text); text.clear()) {
    CaseText next = {lines_path_, ++line_, std::string()};
    if (const std::optional<std::string> why = WholeFileProblem(text, line_)) {
      lines_.close();
      next.text = Invalid(next.Origin(), ": ", *why, "; the rest of the file is not read");
      return next;
    }
    if (IsBlankOrComment(text)) continue;
    next.text = std::move(text);
    return next;
  }
  const bool read_failed = lines_.bad();
  lines_.close();
  if (read_failed) return CaseText{lines_path_, 0, FileError(lines_path_)};
  return std::nullopt;
}

absl::Status CaseFiles::Expand(const fs::path& folder) {
  std::set<fs::path> entered;
  std::vector<fs::path> files;
  absl::Status status = FindFiles(folder, entered, files);
  pending_.insert(pending_.begin(), files.begin(), files.end());
  return status;
}

bool IsResultOfRun(const fs::path& file) {
  if (file.filename() != "state.json" && file.filename() != "summary.json") return false;
  const auto is_state = [](const Field& root) { return root.Has("suites") && root.Has("shards"); };
  const std::string state =
      ReadFile(file.parent_path() / "state.json", kMaxStateBytes).value_or("");
  return ReadJson(state, is_state).value_or(false);
}

absl::StatusOr<Case> LoadCase(const std::string& path) {
  CaseFiles files({&path, 1});
  const std::optional<CaseText> first = files.Next();
  if (!first) return Invalid(path, ": holds no case");
  if (first->text.ok() && files.Next())
    return Invalid(path, ": holds several cases, and one is needed");
  return first->Parse();
}

absl::StatusOr<std::vector<Case>> LoadCases(const std::vector<std::string>& paths) {
  std::vector<Case> cases;
  CaseFiles files(paths);
  while (const std::optional<CaseText> text = files.Next()) {
    ASSIGN_OR_RETURN(cases.emplace_back(), text->Parse());
  }
  if (cases.empty() && !paths.empty()) return Invalid(Join(paths), ": holds no case");
  return cases;
}

absl::Status SaveCase(const Case& c, const fs::path& path) {
  const Json json = ToJson(c);
  return WriteFile(
      path, HasExtension(path.native(), ".jsonl") ? ToJsonLine(json) + "\n" : ToJsonDocument(json));
}

}  // namespace tilefuzz
