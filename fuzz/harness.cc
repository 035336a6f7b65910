#include "fuzz/harness.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "core/file.h"
#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"
#include "sweeps/state/summary.h"

namespace tilefuzz::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr auto kHarnesses = std::to_array<Harness>({
    {"case", FuzzCase, CaseSeeds},
    {"expression", FuzzExpression, ExpressionSeeds},
    {"description", FuzzDescription, DescriptionSeeds},
    {"sweep", FuzzSweep, SweepSeeds},
    {"known", FuzzKnownIssues, KnownIssueSeeds},
    {"import", FuzzImport, ImportSeeds},
    {"recording", FuzzRecordedCalls, RecordedCallSeeds},
    {"worker", FuzzWorker, WorkerSeeds},
    {"state", FuzzRunState, RunStateSeeds},
});

}  // namespace

std::span<const Harness> AllHarnesses() { return kHarnesses; }

void Require(bool holds, std::string_view invariant) {
  if (!holds) throw std::logic_error(Cat("invariant broken: ", invariant));
}

void Require(const absl::Status& status, std::string_view invariant) {
  if (!status.ok()) Require(false, Cat(invariant, ": ", MessageOf(status)));
}

const fs::path& ScratchFolder() {
  static const fs::path folder = [] {
    std::string path = fs::temp_directory_path() / "tilefuzz-fuzz-XXXXXX";
    Require(mkdtemp(path.data()) != nullptr, "a temporary folder can be made");
    return path;
  }();
  [[maybe_unused]] static const int removal = std::atexit([] { fs::remove_all(folder); });
  return folder;
}

std::string ScratchFile(std::string_view name, std::string_view contents) {
  const fs::path path = ScratchFolder() / name;
  // Replacing a file makes some file systems write the new one out at once.
  fs::remove(path);
  Require(WriteFile(path, contents), "a scratch file can be written");
  return path;
}

Seeds ReadSeeds(std::initializer_list<fs::path> paths) {
  std::vector<fs::path> files(paths);
  for (const fs::path& path : paths) {
    if (fs::is_directory(path))
      files.insert(files.end(), fs::recursive_directory_iterator(path), {});
  }
  std::ranges::sort(files);
  Seeds seeds;
  for (const fs::path& file : files) {
    if (!fs::is_directory(file) && file.stem() != "README") seeds.push_back(ReadFile(file).value());
  }
  return seeds;
}

const std::vector<Case>& SampleCases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> drawn;
    for (const std::string_view op : BuiltInOpNames()) {
      const Generator generator =
          Generator::Make({.ops = {std::string(op)}, .max_elements = 256, .huge_shapes = false})
              .value();
      drawn.push_back(generator.Generate(1, std::ssize(drawn)).value());
    }
    return drawn;
  }();
  return cases;
}

void RequireSavesTheSame(const Case& c) {
  const std::string saved = SavedText(c);
  const absl::StatusOr<Case> again = ParseCase(saved);
  Require(again.status(), "a saved case loads");
  Require(SavedText(*again) == saved, "a saved case loads as the same case");
}

std::string SavedText(const Case& c) { return ToJsonLine(ToJson(c)); }
std::string SavedText(const Suite& suite) { return ToJsonDocument(ToJson(suite)); }
std::string SavedText(const RunState& state) { return ToJsonLine(ToJson(state)); }

std::string SummaryText(const RunState& state) {
  return ToJsonDocument(SummaryOf(state, FindingsOf(state)));
}

}  // namespace tilefuzz::fuzz
