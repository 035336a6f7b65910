// The harness for state.json, and for `report`, `merge`, `diff`, `known add` and `--resume` on it.
#include "fuzz/harness.h"
#include "reports/html/html.h"
#include "reports/junit.h"
#include "reports/run_markdown.h"
#include "reports/terminal/terminal.h"
#include "sweeps/diff.h"
#include "sweeps/known_entries.h"
#include "sweeps/runner.h"
#include "sweeps/state/merge.h"

namespace tilefuzz::fuzz {
namespace {

void RequireSavesTheSame(const RunState& state) {
  const std::string saved = SavedText(state);
  const absl::StatusOr<RunState> again = ParseRunState(saved);
  Require(again.status(), "a saved state loads");
  Require(SavedText(*again) == saved, "a saved state loads as the same state");
}

void WriteAllReports(const RunState& state) {
  const std::vector<Finding> findings = FindingsOf(state);
  for (const Finding& finding : findings) {
    DescribeFinding(state, finding, "run");
    if (finding.status == FindingStatus::kNew) EntriesFor(state, finding, "").IgnoreError();
  }
  DescribeRun(state, findings);
  Require(VisitJson(SummaryText(state), [](const Field&) {}), "the summary is JSON");
  const RunReport run = {state, findings, "run"};
  HtmlReport(run);
  JUnitReport(run);
  Require(MarkdownReport(run).size() < size_t{1} << 20, "the Markdown report is under 1 MiB");
}

// With a copy of itself, as if another shard had found the same.
void Merge(RunState state) {
  const std::vector<int> missing = state.MissingShards();
  RunState other = state;
  if (!missing.empty()) other.shards = {missing[0]};
  const bool failed = FailsTheGate(state);
  Require(MergeShards(state, std::move(other)).ok() == !missing.empty(), "only other shards merge");
  Require(FailsTheGate(state) == failed, "merging hides no failure");
  Require(ParseRunState(SavedText(state)).status(), "a merged state loads");
}

void Compare(const RunState& state) {
  RunState clean = state;
  for (SuiteState& suite : clean.suites) suite.symptoms.clear();
  const auto no_replay = [](size_t, const Case&) { return std::optional<TriageContext>(); };
  DiffRuns({state, no_replay}, {clean, no_replay});
  DiffRuns({state, no_replay}, {state, no_replay});
  PrepareResume(clean, state).IgnoreError();
}

RunState RunWithFault() {
  const Suite suite = {.ops = {"mean"},
                       .max_elements = 64,
                       .steering = false,
                       .target = {.faults = {"mean-divides-by-padded"}},
                       .shrink = false,
                       .explain = false};
  Runner runner(PlanRun({.budget = {.cases = 40}, .suites = {suite}}, {1, 2}).value(), 1);
  Require(runner.Prepare(), "a run starts");
  Require(runner.Run(), "a run works");
  RunState run = runner.state();
  SuiteState& state = run.suites[0];
  Require(!state.symptoms.empty(), "a run finds its fault");
  state.tally.seconds = 1;
  state.symptoms.resize(1);
  state.symptoms[0].samples.resize(1);
  return run;
}

}  // namespace

bool FuzzRunState(std::string_view text) {
  const absl::StatusOr<RunState> state = ParseRunState(text);
  if (!state.ok()) return false;
  RequireSavesTheSame(*state);
  WriteAllReports(*state);
  Merge(*state);
  Compare(*state);
  return true;
}

// A real state, and then the same with each of the parts that so short a run lacks.
Seeds RunStateSeeds() {
  RunState state = RunWithFault();
  Seeds seeds = {SavedText(state)};
  SuiteState& suite = state.suites[0];
  suite.tally.coverage = {};
  Sample& sample = suite.symptoms[0].samples[0];
  const Failure failure = sample.drawn;
  sample.diagnosis->rule = Explanation{.condition = "op == mean && w % 32 != 0"};
  sample.diagnosis->rule->branches = {{"w % 32 != 0", failure.c}};
  sample.diagnosis->rule->nearest_pass = failure.c;
  sample.diagnosis->confirmation.earlier = {failure.c};
  seeds.push_back(SavedText(state));

  sample.diagnosis.reset();
  suite.tally.errors.Add({1, 2, "gone"});
  suite.misses = {{3, "saved", "expected pass"}};
  suite.fixed = {{"old", "https://example.com/1", failure}};
  seeds.push_back(SavedText(state));

  suite.fixed.clear();
  state.suites.push_back(suite);
  state.suites[1].symptoms[0].known = true;
  state.suites[1].settings.corpus = {"cases"};
  seeds.push_back(SavedText(state));
  return seeds;
}

}  // namespace tilefuzz::fuzz
