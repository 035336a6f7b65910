// Fuzz harnesses for tilefuzz's own parsers. Each takes arbitrary bytes, runs cheap operations on
// whatever loads, and throws if an invariant is broken. None starts a process or opens a file
// outside ScratchFolder(). docs/developing.md says how to run them.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/case.h"
#include "core/status.h"

namespace tilefuzz {

struct RunState;
struct Suite;

namespace fuzz {

// Each says whether the input loaded, so that a test can tell that it gets past the parser.
bool FuzzCase(std::string_view text);  // Or a chip, or lines of cases.
bool FuzzExpression(std::string_view text);
bool FuzzDescription(std::string_view text);
bool FuzzSweep(std::string_view text);
bool FuzzKnownIssues(std::string_view text);
bool FuzzImport(std::string_view text);
bool FuzzRecordedCalls(std::string_view text);
bool FuzzWorker(std::string_view bytes);
bool FuzzRunState(std::string_view text);

// Inputs that load. Files are read from the working folder, which is the source root.
using Seeds = std::vector<std::string>;
Seeds CaseSeeds();
Seeds ExpressionSeeds();
Seeds DescriptionSeeds();
Seeds SweepSeeds();
Seeds KnownIssueSeeds();
Seeds ImportSeeds();
Seeds RecordedCallSeeds();
Seeds WorkerSeeds();
Seeds RunStateSeeds();

struct Harness {
  std::string_view name;
  bool (*fuzz)(std::string_view);
  Seeds (*seeds)();
};

std::span<const Harness> AllHarnesses();

// What follows is for the harnesses themselves.

void Require(bool holds, std::string_view invariant);
void Require(const absl::Status& status, std::string_view invariant);

// A temporary folder, removed when the process exits.
const std::filesystem::path& ScratchFolder();
// Writes the file there, and gives its path.
std::string ScratchFile(std::string_view name, std::string_view contents);

// The contents of the files at or under these paths, in path order, but for READMEs.
Seeds ReadSeeds(std::initializer_list<std::filesystem::path> paths);

// One small case of each op.
const std::vector<Case>& SampleCases();

void RequireSavesTheSame(const Case& c);

std::string SavedText(const Case& c);
std::string SavedText(const Suite& suite);
std::string SavedText(const RunState& state);
std::string SummaryText(const RunState& state);

}  // namespace fuzz
}  // namespace tilefuzz
