// tilefuzz diff
#include "sweeps/diff.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/settings.h"
#include "core/file.h"
#include "core/hash.h"
#include "reports/terminal/diff_report.h"
#include "sweeps/state/doubts.h"
#include "sweeps/state/run_folder.h"

namespace tilefuzz::cli {
namespace {

// Starts a run's targets again when they are needed, unless they have changed since.
class TargetsOfRun {
 public:
  // The flags in `options` take the place of what the run saved.
  TargetsOfRun(const RunState& run, Options options) : run_(run), options_(std::move(options)) {}

  std::optional<Lab> LabFor(size_t suite, const Case& c) {
    const SuiteState& state = run_.suites[suite];
    const std::string flags = FlagsOf(state.settings.target);
    if (!pools_.contains(flags)) pools_[flags] = Start(state);
    TargetPool* const pool = pools_[flags].get();
    const std::string& name = state.settings.chip.empty() ? c.chip : state.settings.chip;
    const absl::StatusOr<Chip>& chip = chips_.try_emplace(name, LoadChip(name)).first->second;
    if (pool == nullptr || !chip.ok()) return std::nullopt;
    return Lab{pool->first(), {&*chip, pool->domain()}};
  }

 private:
  absl::StatusOr<std::unique_ptr<TargetPool>> StartAsItWas(const SuiteState& suite) const {
    Suite settings = suite.settings;
    settings.target.reset_command.clear();  // No command is run from a folder.
    Override(settings, options_);
    const std::string& name = settings.target.name;
    const bool as_saved = options_.target.empty();
    if (as_saved && suite.hashes.contains("target")) {
      ASSIGN_OR_RETURN(const std::string text, ReadFile(name));
      if (Cat(StableHash(text)) != suite.hashes.at("target")) return Invalid("it has changed");
    }
    ASSIGN_OR_RETURN(std::unique_ptr<TargetPool> pool, StartTarget(settings.target, 1));
    if (as_saved && pool->info().version != suite.target_version) {
      return Invalid("its version is now ", pool->info().version);
    }
    return pool;
  }

  std::unique_ptr<TargetPool> Start(const SuiteState& suite) const {
    absl::StatusOr<std::unique_ptr<TargetPool>> pool = StartAsItWas(suite);
    if (pool.ok()) return *std::move(pool);
    std::cerr << Printable(Cat("Nothing is replayed on ", suite.target, " ", suite.target_version,
                               ": ", MessageOf(pool.status()), "\n"));
    return nullptr;
  }

  const RunState& run_;
  Options options_;
  std::map<std::string, std::unique_ptr<TargetPool>> pools_;  // By their flags.
  std::map<std::string, absl::StatusOr<Chip>> chips_;
};

// Then only the later one can be started: whatever differed between them did not show in a version.
bool NameOneTarget(const SuiteState& a, const SuiteState& b) {
  const auto hash = [](const SuiteState& x) {
    return x.hashes.contains("target") ? x.hashes.at("target") : "";
  };
  return FlagsOf(a.settings.target) == FlagsOf(b.settings.target) &&
         a.target_version == b.target_version && hash(a) == hash(b);
}

}  // namespace

absl::StatusOr<ExitStatus> Diff(const Options& options) {
  ASSIGN_OR_RETURN(const RunState earlier, LoadRun(options.paths[0]));
  ASSIGN_OR_RETURN(const RunState later, LoadRun(options.paths[1]));
  Suite flags;
  Override(flags, options);
  RETURN_IF_ERROR(CheckTargetChoice(flags.target));
  TargetsOfRun earlier_targets(earlier, {});
  TargetsOfRun later_targets(later, options);
  const auto on_earlier = [&](size_t suite, const Case& c) {
    const bool is_gone = std::ranges::any_of(later.suites, [&](const SuiteState& other) {
      return NameOneTarget(earlier.suites[suite], other);
    });
    return options.no_replay || is_gone ? std::nullopt : earlier_targets.LabFor(suite, c);
  };
  const auto on_later = [&](size_t suite, const Case& c) {
    return options.no_replay ? std::nullopt : later_targets.LabFor(suite, c);
  };
  const RunDiff diff = DiffRuns({earlier, on_earlier}, {later, on_later});

  const ComparedRun first = {earlier, options.paths[0]};
  const ComparedRun second = {later, options.paths[1]};
  std::cout << (options.json ? ToJsonDocument(DiffToJson(diff, first, second))
                             : DescribeDiff(diff, first, second))
            << std::flush;
  std::vector<std::string> doubts = DoubtsOf(later);
  for (std::string& doubt : doubts) doubt = Cat(options.paths[1], ": ", doubt);
  const ExitStatus status = ComplainOfDoubts(doubts);
  const bool any_new = std::ranges::any_of(diff.findings, [](const RunDiff::Entry& entry) {
    return entry.change == Change::kNew && entry.finding.status == FindingStatus::kNew;
  });
  return any_new ? ExitStatus::kFinding : status;
}

}  // namespace tilefuzz::cli
