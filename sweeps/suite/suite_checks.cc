#include "sweeps/suite/suite_checks.h"

#include <algorithm>
#include <set>

namespace tilefuzz {
namespace {

// A flaky failure that the run has met already says nothing new.
bool WasSeen(const Case& c, const Verdict& verdict, const StartedSuite& suite,
             const SuiteState& state) {
  return FindKnownIssue(suite.known, c, verdict) != nullptr ||
         std::ranges::any_of(state.symptoms, [&](const Symptom& symptom) {
           return symptom.IsOfKind(Signature(verdict), /*is_known=*/false);
         });
}

}  // namespace

absl::Status NoteTarget(const StartedSuite& suite, SuiteState& state) {
  const TargetInfo& target = suite.pool->info();
  if (!state.target.empty() && state.target_version != target.version) {
    return Invalid("the run began on ", state.target, " ", state.target_version,
                   ", and cannot go on with ", target.version);
  }
  const std::string chip = suite.cases->DeviceChip();
  if (!state.target.empty() && state.device_chip != chip) {
    return Invalid("the run began on another chip, and cannot go on with ",
                   suite.cases->drawing().chip_reference);
  }
  const std::string first_cases = suite.cases->HashOfFirstCases();
  if (!state.first_cases.empty() && state.first_cases != first_cases) {
    return Invalid("the run cannot go on: the target's ops, domain or precision have changed");
  }
  state.first_cases = first_cases;
  state.device_chip = chip;
  state.target = target.name;
  state.target_version = target.version;
  state.ops = suite.cases->drawing().ops;
  if (const std::vector<Case>& calls = suite.cases->drawing().around; !calls.empty()) {
    std::set<std::string> called;
    for (const Case& c : calls) {
      for (const Step& step : c.steps) called.insert(step.op);
    }
    std::erase_if(state.ops, [&](const std::string& op) { return !called.contains(op); });
  }
  return absl::OkStatus();
}

absl::Status CheckChip(const StartedSuite& suite) {
  const TargetInfo& target = suite.pool->info();
  const GeneratorSettings& drawing = suite.cases->drawing();
  if (target.chip.empty() || drawing.chip_reference == target.chip) return absl::OkStatus();
  if (suite.cases->are_saved() && suite.settings.chip.empty()) return absl::OkStatus();
  const std::optional<Problem> problem = suite.pool->first().BeginCase(
      {.chip = &drawing.chip, .shapes_only = suite.settings.shapes_only});
  if (!problem || problem->kind != Problem::Kind::kUnsupported) return absl::OkStatus();
  return Invalid(target.name, " cannot run the cases of ", drawing.chip_reference, ": ",
                 problem->message, ". Give --chip ", target.chip, ", or leave the suite out");
}

absl::StatusOr<int64_t> Recheck(const StartedSuite& suite, const SuiteState& state, int64_t most,
                                Clock::time_point end) {
  std::vector<int64_t> indices = state.tally.passed.Indices();
  indices.resize(std::min(std::ssize(indices), most));
  int64_t rechecked = 0;
  const auto check = [&](int64_t index, Target& target) -> absl::Status {
    ASSIGN_OR_RETURN(const Case c, suite.cases->At(index));
    CheckOptions options = suite.OptionsFor(c);
    SampleReruns(target.info(), index, options);
    const Verdict verdict = Check(c, target, options);
    if (verdict.target_lost) return absl::UnavailableError(verdict.FullMessage());
    if (verdict.outcome == Outcome::kPass || WasSeen(c, verdict, suite, state))
      return absl::OkStatus();
    return Invalid("the run cannot go on, as its target has changed: case ", index,
                   " passed, and now ends in ", verdict.outcome, " (", verdict.message,
                   "). Start a new run, with another --out");
  };
  const auto count = [&](int64_t /*index*/, const absl::Status& status) {
    ++rechecked;
    return status;
  };
  RETURN_IF_ERROR(suite.pool->ForEach(
      indices, [&] { return Clock::now() >= end; }, check, count));
  return rechecked;
}

}  // namespace tilefuzz
