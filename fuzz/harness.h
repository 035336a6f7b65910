// A harness for each parser that we wrote. It takes any bytes, does with what loads all that is
// cheap to do, and throws if a promise is broken. It starts no process, and opens no file outside
// ScratchFolder(). docs/developing.md tells how they are run.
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
bool FuzzSweep(std::string_view text);
bool FuzzKnownIssues(std::string_view text);
bool FuzzImport(std::string_view text);
bool FuzzWorker(std::string_view bytes);
bool FuzzRunState(std::string_view text);

// Inputs that load. Files are read from the working folder, which is the source root.
using Seeds = std::vector<std::string>;
Seeds CaseSeeds();
Seeds ExpressionSeeds();
Seeds SweepSeeds();
Seeds KnownIssueSeeds();
Seeds ImportSeeds();
Seeds WorkerSeeds();
Seeds RunStateSeeds();

struct Harness {
  std::string_view name;
  bool (*fuzz)(std::string_view);
  Seeds (*seeds)();
};

std::span<const Harness> AllHarnesses();

// What follows is for the harnesses themselves.

void Require(bool holds, std::string_view promise);
void Require(const absl::Status& status, std::string_view promise);

// This process's own. It is removed when the process ends.
const std::filesystem::path& ScratchFolder();
// Writes the file there, and gives its path.
std::string ScratchFile(std::string_view name, std::string_view contents);

// The contents of the files at or under these paths, in path order, but for READMEs.
Seeds ReadSeeds(std::initializer_list<std::filesystem::path> paths);

// Small ones, of every op.
const std::vector<Case>& SampleCases();

std::string SavedText(const Case& c);
std::string SavedText(const Suite& suite);
std::string SavedText(const RunState& state);
std::string SummaryText(const RunState& state);

}  // namespace fuzz
}  // namespace tilefuzz
