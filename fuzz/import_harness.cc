// Harnesses for imported traces, and for the calls that the Python package records.
#include <nlohmann/json.hpp>

#include "absl/strings/str_split.h"
#include "corpus/import/call_stream.h"
#include "corpus/import/import.h"
#include "fuzz/harness.h"
#include "ops/spec/read_case.h"
#include "properties/check.h"

namespace tilefuzz::fuzz {
namespace {

void RequireCanBeReplayed(const Case& c) {
  RequireSavesTheSame(c);
  Require(CheckLimits(c, /*shapes_only=*/false), "an imported case can be replayed");
}

}  // namespace

bool FuzzImport(std::string_view text) {
  const absl::StatusOr<std::vector<ImportedCall>> calls = ImportTrace(text, "trace");
  if (!calls.ok()) return false;
  bool imported = false;
  for (const ImportedCall& call : *calls) {
    if (!call.c.ok()) continue;
    imported = true;
    RequireCanBeReplayed(*call.c);
  }
  return imported;
}

Seeds ImportSeeds() { return ReadSeeds({"fuzz/seeds/import"}); }

bool FuzzRecordedCalls(std::string_view text) {
  CallStream stream;
  bool all_are_cases = true;
  for (const std::string& line :
       std::vector<std::string>(absl::StrSplit(std::string(text), '\n', absl::SkipEmpty()))) {
    const Json reply = Json::parse(stream.Convert(line));
    Require(reply.contains("case") != reply.contains("left_out"), "a call is a case or left out");
    all_are_cases &= reply.contains("case");
    if (!reply.contains("case")) continue;
    const absl::StatusOr<Case> c = ParseCase(ToJsonLine(reply["case"]));
    Require(c.status(), "a recorded case loads");
    RequireCanBeReplayed(*c);
  }
  return all_are_cases;
}

Seeds RecordedCallSeeds() { return ReadSeeds({"fuzz/seeds/recording"}); }

}  // namespace tilefuzz::fuzz
