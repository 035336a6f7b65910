// tilefuzz run
#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/progress_line.h"
#include "cli/results.h"
#include "cli/setup.h"
#include "reports/wording.h"
#include "sweeps/merge.h"
#include "sweeps/run_suite.h"

namespace tilefuzz::cli {
namespace {

using Clock = std::chrono::steady_clock;

// Keeps the folder and the terminal up to date, so that a killed run has lost little.
class Recorder {
 public:
  Recorder(const RunState& run, const SuiteState& suite, RunFolder& folder)
      : run_(run), suite_(suite), folder_(folder), symptoms_told_(suite.symptoms.size()) {}
  ~Recorder() { progress_.Clear(); }

  absl::Status OnProgress() {
    const bool has_news = TellNewSymptoms();
    if (searching_ && progress_.Due()) progress_.Show(DescribeCounts(suite_.tally));
    unsaved_news_ |= has_news;
    const Clock::duration since = Clock::now() - saved_at_;
    // However large the state, saving it takes no more than a twentieth of the run.
    if (since < 20 * saving_took_ || (since < Interval() && !unsaved_news_))
      return absl::OkStatus();
    return Save();
  }

  void OnSearched() {
    progress_.Clear();
    searching_ = false;
    unsaved_news_ = true;
    if (!std::ranges::all_of(suite_.symptoms, &Symptom::known)) {
      std::cerr << "Studying the failures...\n";
    }
  }

 private:
  // Short at first, so that a job which is killed again and again still gets on.
  Clock::duration Interval() const {
    return std::clamp<Clock::duration>((Clock::now() - started_) / 2,
                                       std::chrono::milliseconds(100), std::chrono::seconds(3));
  }

  bool TellNewSymptoms() {
    constexpr size_t kMostTold = 10;
    const size_t before = std::exchange(symptoms_told_, suite_.symptoms.size());
    for (size_t i = before; i < symptoms_told_; ++i) {
      const Symptom& symptom = suite_.symptoms[i];
      if (symptom.known || ++new_symptoms_ > kMostTold) continue;
      progress_.Clear();
      std::cerr << Cat("Case ", symptom.first_case(), " fails: ", symptom.id,
                       new_symptoms_ == kMostTold ? " (no more are told until the end)\n" : "\n");
    }
    return symptoms_told_ > before;
  }

  absl::Status Save() {
    const Clock::time_point start = Clock::now();
    absl::Status status = folder_.SaveState(run_);
    if (status.ok()) status = folder_.SaveResults(run_, FindingsOf(run_));
    saved_at_ = Clock::now();
    saving_took_ = saved_at_ - start;
    unsaved_news_ = false;
    if (status.ok()) return status;
    return Invalid(MessageOf(status), ". The run stops; --resume goes on from its last save");
  }

  const RunState& run_;
  const SuiteState& suite_;
  RunFolder& folder_;
  ProgressLine progress_;
  bool searching_ = true;
  size_t symptoms_told_;
  size_t new_symptoms_ = 0;
  bool unsaved_news_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point saved_at_ = started_;
  Clock::duration saving_took_{};
};

void Announce(const LiveSuite& suite, const RunState& run, const SuiteState& state) {
  const TargetInfo& target = suite.pool->info();
  const std::vector<std::string>& faults = suite.settings.target.faults;
  const int jobs = suite.pool->size();
  std::cerr << Printable(
      Cat(run.suites.size() > 1 ? Cat(suite.settings.name, ": ") : "",
          suite.cases->are_saved() ? "Replaying on " : "Fuzzing ", target.name,
          target.version.empty() ? "" : " ", target.version, faults.empty() ? "" : " with ",
          Join(faults), ", seed ", run.seed,
          run.shard_count > 1 ? Cat(", shard ", *run.shards.begin(), "/", run.shard_count) : "",
          state.tally.cases > 0 ? Cat(", from case ", state.next_index) : "", ", ", jobs,
          jobs == 1 ? " job\n" : " jobs\n"));
}

// `run --resume --out DIR` needs no more.
bool NamesNoSettings(const Sweep& sweep, const Options& options) {
  return options.paths.empty() && !options.seed && options.shard.empty() && !sweep.budget.given() &&
         ToJson(sweep.suites[0]) == ToJson(Suite());
}

absl::StatusOr<RunPlan> PlanResumedRun(Sweep sweep, Shard shard, const Options& options) {
  ASSIGN_OR_RETURN(RunState saved, LoadRun(options.output));
  const bool takes_saved = NamesNoSettings(sweep, options);
  if (takes_saved) {
    sweep = {.seed = saved.seed, .suites = {}};
    for (const SuiteState& suite : saved.suites) sweep.suites.push_back(suite.settings);
    shard = {*saved.shards.begin(), saved.shard_count};
  }
  if (sweep.seed_source) sweep.seed = saved.seed;
  ASSIGN_OR_RETURN(RunPlan plan, PlanRun(std::move(sweep), shard));
  if (const absl::Status same = Continue(saved, plan.state); !same.ok()) {
    return Invalid("the run in ", options.output, " cannot go on: ", MessageOf(same),
                   takes_saved ? "" : ". With only --resume and --out, it keeps its own settings");
  }
  plan.state = std::move(saved);
  return plan;
}

absl::StatusOr<RunPlan> Plan(const Options& options, bool resumes) {
  ASSIGN_OR_RETURN(Sweep sweep, WantedSweep(options));
  ASSIGN_OR_RETURN(const Shard shard, WantedShard(options));
  if (sweep.seed_source == SeedSource::kRandom && shard.n > 1) {
    return Invalid("--shard: all shards need one seed; give --seed N");
  }
  if (resumes) return PlanResumedRun(std::move(sweep), shard, options);
  return PlanRun(std::move(sweep), shard);
}

}  // namespace

absl::StatusOr<ExitStatus> Run(const Options& options) {
  std::optional<RunFolder> folder;
  if (options.resume) {
    if (options.output.empty()) return Invalid("--resume needs --out, the folder of the run");
    ASSIGN_OR_RETURN(folder, RunFolder::Open(options.output));
  }
  ASSIGN_OR_RETURN(RunPlan plan, Plan(options, folder && folder->holds_run()));
  RunState& run = plan.state;
  run.program = options.program;

  ExitStatus trouble = ExitStatus::kClean;
  for (size_t i = 0; i < run.suites.size() && !Interrupted(); ++i) {
    SuiteState& state = run.suites[i];
    if (state.finished) continue;
    const absl::StatusOr<LiveSuite> suite =
        LiveSuite::Start(state.settings, std::move(plan.inputs[i]), run.seed, options.jobs);
    absl::Status status = suite.status();
    // A run that cannot begin leaves nothing behind. Later, one suite's trouble spares the others.
    if (!status.ok() && run.suites.size() == 1) return status;
    if (!folder) {
      ASSIGN_OR_RETURN(folder, RunFolder::Create(options.output));
    }
    CatchInterrupts();
    if (suite.ok()) {
      RETURN_IF_ERROR(folder->SaveState(run));
      Announce(*suite, run, state);
      Recorder recorder(run, state, *folder);
      status = RunSuite(*suite, run.shard_count, state,
                        {Interrupted, [&] { return recorder.OnProgress(); }},
                        [&] { recorder.OnSearched(); });
    }
    if (run.suites.size() > 1) status = Within(state.settings.name, status);
    if (!status.ok()) trouble = MoreSerious(trouble, Complain(status));
  }
  const ExitStatus result = MoreSerious(trouble, SaveAndPrint(run, folder.value(), options));
  return Interrupted() ? ExitStatus::kInterrupted : result;
}

}  // namespace tilefuzz::cli
