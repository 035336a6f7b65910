// Fuzz and Replay of the public header: each is a run of one suite that has no folder.
#include <nlohmann/json.hpp>

#include "core/case/limits.h"
#include "core/legible.h"
#include "library/adapter.h"
#include "ops/spec/write_case.h"
#include "reports/terminal/terminal.h"
#include "reports/wording.h"
#include "sweeps/runner.h"
#include "sweeps/state/inconclusive.h"
#include "triage/shrink/shrink.h"

// As a subproject we inherit the flags of the project around us.
#if __FINITE_MATH_ONLY__
#error "tilefuzz's reference needs IEEE arithmetic; set -ffast-math on your own targets only"
#endif

namespace tilefuzz_v1 {
namespace {

using tilefuzz::Cat;

absl::Status CheckRange(std::string_view option, int64_t value, int64_t low, int64_t high) {
  if (low <= value && value <= high) return absl::OkStatus();
  return tilefuzz::Invalid(option, ": ", value, " is not from ", low, " to ", high);
}

absl::Status CheckOptions(const Options& options) {
  RETURN_IF_ERROR(CheckRange("seed", options.seed, 0, tilefuzz::kSeedLimit - 1));
  RETURN_IF_ERROR(CheckRange("cases", options.cases, 1, tilefuzz::kSeedLimit));
  return CheckRange("max_elements", options.max_elements, 1, tilefuzz::kMaxElementsWithValues);
}

std::string Describe(const tilefuzz::Finding& finding, const std::string& json) {
  return Cat(finding.id, ": ", tilefuzz::Legible(DescribeOccurrence(finding)), "\n",
             DescribeFailure(finding.best.c, finding.best.verdict),
             finding.rule ? DescribeRule(*finding.rule) : "", tilefuzz::Indented(json));
}

Result ResultOf(const tilefuzz::RunState& run) {
  const tilefuzz::Tally tally = run.Total();
  const std::vector<tilefuzz::Finding> findings = FindingsOf(run);
  const std::vector<std::string> doubts = InconclusiveReasons(run);
  Result result = {
      .ok = !FailsTheGate(run) && doubts.empty() && tally.count(tilefuzz::Outcome::kError) == 0,
      .cases = tally.cases};
  for (const tilefuzz::Finding& finding : findings) {
    tilefuzz::Failure failure = finding.best;
    if (finding.saved_case.empty()) {
      failure.c.name = finding.id;
      NoteFound(failure, {.name = run.suites[0].target, .version = run.suites[0].target_version},
                {}, run.seed);
    }
    const std::string json = tilefuzz::ToJsonDocument(ToJson(failure.c));
    result.findings.push_back({finding.id, finding.op(), Cat(*failure.verdict.property),
                               finding.rule ? finding.rule->condition : "", json});
    result.report += Cat("\n", Describe(finding, json));
  }
  result.report += Cat("\n", DescribeRun(run, findings), doubts.empty() ? "" : ", but ",
                       tilefuzz::Join(doubts, "; "), "\n");
  return result;
}

absl::StatusOr<Result> Run(AnyTarget& target, const tilefuzz::Suite& suite,
                           const Options& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(
      tilefuzz::RunPlan plan,
      tilefuzz::PlanRun({.seed = static_cast<uint64_t>(options.seed), .suites = {suite}}, {}));
  // C++ targets always need values, so shapes-only cases are run with them.
  for (tilefuzz::Case& c : plan.inputs[0].saved) c.shapes_only = false;
  tilefuzz::Runner runner(std::move(plan), [&](const tilefuzz::TargetChoice& /*named*/) {
    return tilefuzz::TargetPool::Start([&] { return Adapt(target, options.trace); }, 1);
  });
  RETURN_IF_ERROR(runner.Prepare());
  RETURN_IF_ERROR(runner.Run());
  return ResultOf(runner.state());
}

Result OrThrow(absl::StatusOr<Result> result) {
  if (result.ok()) return *std::move(result);
  throw std::invalid_argument(Cat("tilefuzz: ", tilefuzz::MessageOf(result.status())));
}

}  // namespace

Result Fuzz(AnyTarget& target, const Options& options) {
  const tilefuzz::Suite suite = {.ops = options.ops,
                                 .where = options.where,
                                 .max_elements = options.max_elements,
                                 .chip = options.chip,
                                 .budget = {options.cases, options.time}};
  return OrThrow(Run(target, suite, options));
}

Result Replay(AnyTarget& target, const std::string& path) {
  return OrThrow(Run(target, {.corpus = {path}, .shrink = false, .explain = false}, {}));
}

}  // namespace tilefuzz_v1
