// tilefuzz import
#include "corpus/import/import.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/settings.h"
#include "core/case/spec_json.h"
#include "core/file.h"

namespace tilefuzz::cli {
namespace {

constexpr std::string_view kSqliteStart = "SQLite format 3";

// The numbers of the calls, by their op and what is said of them.
using CallGroups = std::map<std::pair<std::string, std::string>, std::vector<int64_t>>;

struct Account {
  int64_t calls = 0;
  int64_t imported = 0;
  CallGroups left_out;
  CallGroups changed;
};

Account AccountFor(const std::vector<ImportedCall>& calls) {
  Account account = {std::ssize(calls)};
  for (const ImportedCall& call : calls) {
    if (call.c.ok()) {
      ++account.imported;
    } else {
      account.left_out[{call.op, MessageOf(call.c.status())}].push_back(call.number);
    }
    for (const std::string& departure : call.departures) {
      account.changed[{call.op, departure}].push_back(call.number);
    }
  }
  return account;
}

// "#0-4, #7".
std::string AsRanges(const std::vector<int64_t>& numbers) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(Cat("#", numbers[first], last > first ? Cat("-", numbers[last]) : ""));
  }
  return Join(ranges);
}

void PrintGroups(std::string_view verb, const CallGroups& groups) {
  for (const auto& [key, numbers] : groups) {
    std::cerr << Cat("  ", verb, " ", numbers.size(), " of ", Printable(key.first), " (",
                     AsRanges(numbers), "): ", Printable(key.second), "\n");
  }
}

void PrintAccount(const std::string& path, const Account& account) {
  std::cerr << Cat(Printable(path), ": ", account.calls,
                   account.calls == 1 ? " call, " : " calls, ", account.imported, " imported, ",
                   account.calls - account.imported, " left out\n");
  PrintGroups("left out", account.left_out);
  PrintGroups("changed", account.changed);
}

Json GroupsToJson(const CallGroups& groups) {
  Json list = Json::array();
  for (const auto& [key, numbers] : groups) {
    list.push_back({{"op", key.first}, {"reason", key.second}, {"calls", numbers}});
  }
  return list;
}

Json AccountToJson(const std::string& path, const Account& account) {
  return {{"file", path},
          {"calls", account.calls},
          {"imported", account.imported},
          {"left_out", GroupsToJson(account.left_out)},
          {"changed", GroupsToJson(account.changed)}};
}

absl::StatusOr<std::vector<ImportedCall>> ImportFile(const std::string& path) {
  // Such a database is often past the limit on a file's size.
  if (ReadStart(path, kSqliteStart.size()) == kSqliteStart) {
    return Invalid(path,
                   ": is an SQLite database, as TTNN's graph report makes; import the "
                   "graph_capture.python_io.json beside it");
  }
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  absl::StatusOr<std::vector<ImportedCall>> calls = ImportTrace(text, path);
  if (!calls.ok()) return Within(path, calls.status());
  return calls;
}

}  // namespace

absl::StatusOr<ExitStatus> Import(const Options& options) {
  ExitStatus status = ExitStatus::kClean;
  for (size_t file = 0; file < options.paths.size(); ++file) {
    const std::string& path = options.paths[file];
    absl::StatusOr<std::vector<ImportedCall>> calls = ImportFile(path);
    if (!calls.ok()) {
      status = Complain(calls.status());
      continue;
    }
    for (ImportedCall& call : *calls) {
      if (!call.c.ok()) continue;
      if (options.paths.size() > 1) call.c->name = Cat("file-", file + 1, "-", call.c->name);
      std::cout << ToJsonLine(ToJson(*call.c)) << '\n';
    }
    if (!std::cout.flush()) return FileError("standard output");
    if (options.json) {
      std::cerr << ToJsonLine(AccountToJson(path, AccountFor(*calls))) << '\n';
    } else {
      PrintAccount(path, AccountFor(*calls));
    }
  }
  return status;
}

}  // namespace tilefuzz::cli
