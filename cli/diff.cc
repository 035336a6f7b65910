// tilefuzz diff
#include "sweeps/diff.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/file.h"
#include "core/hash.h"
#include "reports/terminal.h"
#include "sweeps/run_folder.h"

namespace tilefuzz::cli {
namespace {

// Starts a run's targets again when they are needed, unless they have changed since.
class TargetsOfRun {
 public:
  // The flags in `options` take the place of what the run saved.
  TargetsOfRun(const RunState& run, Options options) : run_(run), options_(std::move(options)) {}

  std::optional<Verdict> Replay(size_t suite, const Finding& finding) {
    if (!pools_.contains(suite)) pools_[suite] = Start(run_.suites[suite]);
    const std::string& chip_name = run_.suites[suite].settings.chip;
    const absl::StatusOr<Chip> chip = LoadChip(chip_name.empty() ? finding.best.c.chip : chip_name);
    TargetPool* const pool = pools_[suite].get();
    if (pool == nullptr || !chip.ok()) return std::nullopt;
    const CheckOptions check = {&*chip, pool->domain()};
    pool->first().Restart();
    for (const Case& c : finding.confirmation.earlier) Check(c, pool->first(), check);
    return Check(finding.best.c, pool->first(), check);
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
  std::map<size_t, std::unique_ptr<TargetPool>> pools_;
};

// Then only the later one can be started: whatever differed between them did not show in a version.
bool NameOneTarget(const SuiteState& a, const SuiteState& b) {
  const auto hash = [](const SuiteState& x) {
    return x.hashes.contains("target") ? x.hashes.at("target") : "";
  };
  return FlagsOf(a.settings.target) == FlagsOf(b.settings.target) &&
         a.target_version == b.target_version && hash(a) == hash(b);
}

std::filesystem::path PathOf(const RunDiff::Entry& entry, const Options& options) {
  return std::filesystem::path(options.paths[entry.of_later_run ? 1 : 0]) / entry.finding.path();
}

Json DiffToJson(const RunDiff& diff, const Options& options) {
  Json json = {{"format", 1}};
  for (const std::string_view change : EnumNames(Change())) json[change] = Json::array();
  for (const RunDiff::Entry& entry : diff.findings) {
    const Finding& finding = entry.finding;
    json[NameOf(entry.change)].push_back({{"id", finding.id},
                                          {"op", finding.op()},
                                          {"property", NameOf(*finding.best.verdict.property)},
                                          {"status", NameOf(finding.status)},
                                          {"path", PathOf(entry, options).string()},
                                          {"replayed", entry.replayed}});
  }
  json["newly_refused_calls"] = diff.refused_calls;
  return json;
}

std::string DescribeDiff(const RunDiff& diff, const Options& options) {
  constexpr std::array<std::string_view, EnumNames(Change()).size()> kHeadings = {
      "New", "Fixed", "Still failing", "Newly refused", "Not seen again, and not replayed"};
  std::array<std::string, kHeadings.size()> lists;
  for (const RunDiff::Entry& entry : diff.findings) {
    const Finding& finding = entry.finding;
    lists[static_cast<size_t>(entry.change)] +=
        Cat(finding.id, finding.status == FindingStatus::kKnown ? " (known)" : "", ": ",
            PathOf(entry, options).string(), "\n",
            finding.rule ? Cat("    when ", finding.rule->condition, "\n") : "");
  }
  for (const std::string& condition : diff.refused_calls) {
    lists[static_cast<size_t>(Change::kNewlyRefused)] += Cat("every call with ", condition, "\n");
  }
  std::string text;
  for (size_t i = 0; i < lists.size(); ++i) {
    if (!lists[i].empty()) text += Cat(kHeadings[i], ":\n", Indented(lists[i]));
  }
  return text.empty() ? "Neither run has a finding\n" : text;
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
  const RunDiff diff = DiffRuns(
      {earlier,
       [&](size_t suite, const Finding& finding) {
         const bool is_gone = NameOneTarget(earlier.suites[suite], later.suites[finding.suite]);
         return options.no_replay || is_gone ? std::nullopt
                                             : earlier_targets.Replay(suite, finding);
       }},
      {later, [&](size_t suite, const Finding& finding) {
         return options.no_replay ? std::nullopt : later_targets.Replay(suite, finding);
       }});
  std::cout << (options.json ? ToJsonDocument(DiffToJson(diff, options))
                             : DescribeDiff(diff, options));
  const bool any_new = std::ranges::any_of(diff.findings, [](const RunDiff::Entry& entry) {
    return entry.change == Change::kNew && entry.finding.status == FindingStatus::kNew;
  });
  return any_new ? ExitStatus::kFinding : ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
