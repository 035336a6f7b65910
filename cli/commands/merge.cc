// tilefuzz merge
#include "sweeps/state/merge.h"

#include <algorithm>
#include <iostream>

#include "cli/commands/commands.h"
#include "cli/run_results.h"
#include "core/legible.h"

namespace tilefuzz::cli {
namespace {

namespace fs = std::filesystem;

// Shell globs can easily name a folder twice.
std::vector<std::string> WithoutRepeats(const std::vector<std::string>& folders) {
  std::vector<std::string> once;
  for (const std::string& folder : folders) {
    std::error_code absent;
    const auto is_same = [&](const std::string& x) { return fs::equivalent(x, folder, absent); };
    if (std::ranges::none_of(once, is_same)) {
      once.push_back(folder);
    } else {
      std::cerr << Legible(Cat(folder, " is named twice, and counts once\n"));
    }
  }
  return once;
}

absl::Status CheckNoneMissing(const RunState& run) {
  std::vector<std::string> missing;
  for (const int k : run.MissingShards()) missing.push_back(Cat(k, "/", run.shard_count));
  if (missing.empty()) return absl::OkStatus();
  return Invalid("missing ", missing.size() == 1 ? "shard " : "shards ", Join(missing),
                 "; the others were merged");
}

}  // namespace

absl::StatusOr<ExitStatus> Merge(const Options& options) {
  std::optional<RunState> merged;
  std::vector<std::string> unfinished;
  for (const std::string& folder : WithoutRepeats(options.paths)) {
    ASSIGN_OR_RETURN(RunState shard, LoadRun(folder));
    if (!shard.finished()) unfinished.push_back(folder);
    if (!merged) {
      merged = std::move(shard);
      continue;
    }
    RETURN_IF_ERROR(Within(Cat(folder, " does not belong with ", options.paths[0]),
                           MergeShards(*merged, std::move(shard))));
  }
  merged->program = options.program;
  ASSIGN_OR_RETURN(RunFolder folder, RunFolder::Create(options.output));
  ExitStatus status = SaveAndPrint(*merged, folder, options);
  if (!unfinished.empty()) {
    status = MoreSerious(status, PrintError(absl::UnavailableError(Cat(
                                     "not finished, and merged as they are: ", Join(unfinished)))));
  }
  const absl::Status whole = CheckNoneMissing(*merged);
  return whole.ok() ? status : MoreSerious(status, PrintError(whole));
}

}  // namespace tilefuzz::cli
