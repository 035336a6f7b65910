#include "cli/diff_replay.h"

#include <algorithm>
#include <iostream>
#include <map>

#include "cli/settings.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/legible.h"

namespace tilefuzz::cli {
namespace {

// Restarts a saved run's targets on demand, unless they have changed since the run.
class TargetsOfRun {
 public:
  // The flags in `options` override the run's saved settings.
  TargetsOfRun(const RunState& run, Options options) : run_(run), options_(std::move(options)) {}

  std::optional<TriageContext> ContextFor(size_t suite, const Case& c) {
    const SuiteState& state = run_.suites[suite];
    const std::string flags = FlagsOf(state.settings.target);
    if (!pools_.contains(flags)) pools_[flags] = Start(state);
    TargetPool* const pool = pools_[flags].get();
    const std::string& name = state.settings.chip.empty() ? c.chip : state.settings.chip;
    const absl::StatusOr<Chip>& chip = chips_.try_emplace(name, LoadChip(name)).first->second;
    if (pool == nullptr || !chip.ok()) return std::nullopt;
    return TriageContext{pool->first(), {&*chip, pool->domain()}};
  }

 private:
  absl::StatusOr<std::unique_ptr<TargetPool>> StartIfUnchanged(const SuiteState& suite) const {
    Suite settings = suite.settings;
    settings.target.reset_command.clear();  // Never run a command read from a folder.
    ApplyFlags(settings, options_);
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
    absl::StatusOr<std::unique_ptr<TargetPool>> pool = StartIfUnchanged(suite);
    if (pool.ok()) return *std::move(pool);
    std::cerr << Legible(Cat("Nothing is replayed on ", suite.target, " ", suite.target_version,
                             ": ", MessageOf(pool.status()), "\n"));
    return nullptr;
  }

  const RunState& run_;
  Options options_;
  std::map<std::string, std::unique_ptr<TargetPool>> pools_;  // By their flags.
  std::map<std::string, absl::StatusOr<Chip>> chips_;
};

// If so, the earlier run's target cannot be restarted: its flags would start the later one's.
bool LookLikeSameTarget(const SuiteState& a, const SuiteState& b) {
  const auto hash = [](const SuiteState& x) {
    return x.hashes.contains("target") ? x.hashes.at("target") : "";
  };
  return FlagsOf(a.settings.target) == FlagsOf(b.settings.target) &&
         a.target_version == b.target_version && hash(a) == hash(b);
}

}  // namespace

RunDiff DiffWithReplay(const RunState& earlier, const RunState& later, const Options& options) {
  TargetsOfRun earlier_targets(earlier, {});
  TargetsOfRun later_targets(later, options);
  const auto on_earlier = [&](size_t suite, const Case& c) {
    const bool is_replaced = std::ranges::any_of(later.suites, [&](const SuiteState& other) {
      return LookLikeSameTarget(earlier.suites[suite], other);
    });
    return options.no_replay || is_replaced ? std::nullopt : earlier_targets.ContextFor(suite, c);
  };
  const auto on_later = [&](size_t suite, const Case& c) {
    return options.no_replay ? std::nullopt : later_targets.ContextFor(suite, c);
  };
  return DiffRuns({earlier, on_earlier}, {later, on_later});
}

}  // namespace tilefuzz::cli
