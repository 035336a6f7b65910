#include "cli/settings.h"

#include <algorithm>
#include <iostream>

#include "sweeps/time_plan.h"

namespace tilefuzz::cli {
namespace {

Suite SuiteOf(const Options& options) {
  Suite suite;
  Override(suite, options);
  return suite;
}

}  // namespace

ExitStatus Complain(const absl::Status& error) {
  std::cerr << Cat("tilefuzz: ", Printable(MessageOf(error)), "\n");
  return absl::IsUnavailable(error) ? ExitStatus::kNotChecked : ExitStatus::kBadInput;
}

ExitStatus MoreSerious(ExitStatus a, ExitStatus b) {
  constexpr std::array kOrder = {ExitStatus::kInterrupted, ExitStatus::kBadInput,
                                 ExitStatus::kFinding, ExitStatus::kNotChecked, ExitStatus::kClean};
  return std::ranges::find(kOrder, a) < std::ranges::find(kOrder, b) ? a : b;
}

ExitStatus ComplainOfDoubts(const std::vector<std::string>& doubts) {
  for (const std::string& doubt : doubts) Complain(absl::UnavailableError(doubt));
  return doubts.empty() ? ExitStatus::kClean : ExitStatus::kNotChecked;
}

std::function<bool()> StopAfter(std::optional<std::chrono::milliseconds> time) {
  const Clock::time_point start = Clock::now();
  CutOffAt(TimePlan(start, time).CutOff());
  return [end = time ? start + *time : kNever] { return Interrupted() || Clock::now() >= end; };
}

void Override(Suite& suite, const Options& options) {
  const auto take = [](auto& setting, const auto& flag) {
    if (!flag.empty()) setting = flag;
  };
  take(suite.ops, options.ops);
  take(suite.where, options.where);
  if (suite.corpus.empty()) take(suite.around, options.around);
  if (options.max_elements) suite.max_elements = options.max_elements;
  suite.shapes_only |= options.shapes_only;
  suite.steering &= !options.no_steering;
  take(suite.chip, options.chip);

  TargetChoice& target = suite.target;
  take(target.name, options.target);
  if (!options.target.empty() && target.name != kModelTarget) target.faults.clear();
  take(target.faults, options.faults);
  take(target.python, options.python);
  take(target.ttnn, options.ttnn);
  take(target.ttsim, options.ttsim);
  if (options.timeout) target.timeout = options.timeout;
  take(target.reset_command, options.reset_command);

  take(suite.properties, options.properties);
  take(suite.known, options.known);
  std::erase(suite.known, kNoIssues);
  suite.shrink &= !options.no_shrink;
  suite.explain &= !options.no_explain;
}

absl::StatusOr<Sweep> WantedSweep(const Options& options) {
  Sweep sweep;
  if (!options.paths.empty()) {
    ASSIGN_OR_RETURN(sweep, LoadSweep(options.paths[0]));
  }
  if (options.seed) {
    sweep.seed = *options.seed;
    sweep.seed_source = options.seed_source;
  }
  const Budget budget = {options.cases, options.time};
  if (budget.given()) sweep.budget = budget;
  for (Suite& suite : sweep.suites) {
    Override(suite, options);
    if (budget.given()) suite.budget = {};
  }
  // In a sweep of several targets, --inject speaks of the model alone.
  const auto on_model = [](const Suite& suite) { return suite.target.name == kModelTarget; };
  if (!options.faults.empty() && std::ranges::any_of(sweep.suites, on_model)) {
    for (Suite& suite : sweep.suites) {
      if (!on_model(suite)) suite.target.faults.clear();
    }
  }
  return sweep;
}

absl::StatusOr<Shard> WantedShard(const Options& options, const Sweep& sweep) {
  const absl::StatusOr<Shard> shard = options.shard.empty() ? Shard() : ParseShard(options.shard);
  RETURN_IF_ERROR(Within("--shard", shard.status()));
  if (sweep.seed_source == SeedSource::kRandom && shard->n > 1) {
    return Invalid("--shard: all shards need one seed; give --seed N");
  }
  return *shard;
}

absl::StatusOr<GeneratorSettings> WantedCases(const Options& options) {
  ASSIGN_OR_RETURN(SuiteInputs inputs, LoadInputs(SuiteOf(options)));
  return std::move(inputs.drawing);
}

absl::StatusOr<std::vector<KnownIssue>> WantedIssues(const Options& options) {
  return LoadKnownIssues(SuiteOf(options).known);
}

absl::StatusOr<std::unique_ptr<TargetPool>> StartTarget(const Options& options, int jobs) {
  return tilefuzz::StartTarget(SuiteOf(options).target, jobs);
}

std::string ReplayCommand(const Options& options) {
  return Cat(ShellQuote(options.program), " replay", ReplayFlags(SuiteOf(options)));
}

}  // namespace tilefuzz::cli
