#include "sweeps/search/search.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "generators/edits/build_edits.h"
#include "sweeps/search/compile_ahead.h"
#include "sweeps/search/crash_throttle.h"
#include "sweeps/search/resized_cases.h"

namespace tilefuzz {
namespace {

// Handing out quick cases one by one would cost as much as checking them.
constexpr double kSecondsPerTask = 0.0032;
constexpr size_t kRememberedCases = 64;

struct CaseResult {
  Sample sample;  // Its verdict is of any outcome.
  bool skipped = false;
  bool with_values = false;
  CaseCoverage coverage;
  const KnownIssue* known = nullptr;
  std::vector<CaseCoverage> resized;  // Of the case's resized copies that passed.
};

// The part of the search that runs in parallel.
class Checker {
 public:
  Checker(const StartedSuite& suite, bool reruns_all)
      : suite_(suite),
        reruns_all_(reruns_all || suite.cases->are_saved()),
        resizes_(suite.pool->info().compiles_kernels && !reruns_all_ &&
                 suite.cases->drawing().around.empty()),
        // With a number of cases, the results must not depend on how long anything took.
        throttles_(suite.pool->info().isolated && !suite.settings.budget.cases),
        throttle_(suite.cases->drawing().ops.size()),
        workers_(suite.pool->size()) {}

  absl::StatusOr<CaseResult> CheckCase(int64_t index, Target& target, int slot) {
    CaseResult result = {{index}};
    auto& [c, verdict] = result.sample.drawn;
    ASSIGN_OR_RETURN(c, suite_.cases->At(index));
    result.skipped = throttles_ && ShouldSkip(c);
    if (result.skipped) return result;

    const Clock::time_point start = Clock::now();
    const std::optional<Verdict> screened = ScreenOnMockDevice(c, index, target);
    verdict = screened ? *screened : Check(c, target, OptionsFor(c, index));
    if (resizes_ && verdict.outcome == Outcome::kPass && verdict.judged_values()) {
      ResizedResults resized = CheckResizedCases(suite_, c, index, target);
      result.resized = std::move(resized.passed);
      if (resized.failure) result.sample = *std::move(resized.failure);
    }
    if (target.info().isolated) Remember(result.sample, SecondsSince(start), workers_[slot]);
    result.with_values = target.info().computes_values && !c.shapes_only;
    result.coverage = CaseCoverageOf(c, verdict, result.with_values);
    result.known = FindKnownIssue(suite_.known, c, verdict);
    return result;
  }

 private:
  struct Worker {
    std::vector<int64_t> recent;
    std::string died_in;  // The op that killed it. The next case's time includes the restart.
  };

  // If `where` leaves only skipped ops, they must still run.
  bool ShouldSkip(const Case& c) {
    constexpr int kMostSkipsInARow = 100;
    if (throttle_.ShouldSkip(c) && ++skips_in_a_row_ <= kMostSkipsInARow) return true;
    skips_in_a_row_ = 0;
    return false;
  }

  // Among hundreds of ops, a case whose first call is refused or fails on the mock device is not
  // worth the simulator's time. It becomes shapes-only, so that its triage stays there too.
  std::optional<Verdict> ScreenOnMockDevice(Case& c, int64_t index, Target& target) const {
    if (!target.info().has_mock_device || c.shapes_only || suite_.cases->are_saved() ||
        !suite_.cases->generator().takes_turns()) {
      return std::nullopt;
    }
    Case dry = WithoutValues(c);
    Verdict verdict = Check(dry, target, OptionsFor(dry, index));
    if (verdict.step > 0 || verdict.outcome == Outcome::kPass || verdict.outcome == Outcome::kError)
      return std::nullopt;
    c = std::move(dry);
    return verdict;
  }

  CheckOptions OptionsFor(const Case& c, int64_t index) const {
    CheckOptions options = suite_.SearchOptionsFor(c);
    if (!reruns_all_) SampleReruns(suite_.pool->info(), index, options);
    return options;
  }

  void Remember(Sample& sample, double seconds, Worker& worker) {
    const Verdict& verdict = sample.drawn.verdict;
    if (verdict.failed()) sample.earlier = worker.recent;
    if (sample.resized > 0) sample.earlier.push_back(sample.index);
    if (worker.recent.size() == kRememberedCases) worker.recent.erase(worker.recent.begin());
    worker.recent.push_back(sample.index);

    const bool died =
        verdict.property == Property::kNoCrash || verdict.property == Property::kTerminates;
    const std::string restarted_for = std::exchange(worker.died_in, "");
    if (died) worker = {.died_in = FailingOp(sample.drawn)};
    const std::string& op = died ? worker.died_in : restarted_for;
    throttle_.AddTime(op, seconds, !op.empty());
  }

  const StartedSuite& suite_;
  const bool reruns_all_;
  const bool resizes_;
  const bool throttles_;
  CrashThrottle throttle_;
  std::atomic<int> skips_in_a_row_ = 0;
  std::vector<Worker> workers_;
};

// Empty unless the case failed.
std::string SymptomKindOf(const CaseResult& result) {
  return result.known != nullptr ? result.known->id : Signature(result.sample.drawn.verdict);
}

void AddFailure(CaseResult result, std::vector<Symptom>& symptoms) {
  const bool known = result.known != nullptr;
  const Failure& failure = result.sample.drawn;
  const std::string kind = SymptomKindOf(result);
  auto symptom =
      std::ranges::find_if(symptoms, [&](const Symptom& x) { return x.IsOfKind(kind, known); });
  if (symptom == symptoms.end()) {
    const auto new_ones = std::ranges::count(symptoms, false, &Symptom::known);
    if (!known && std::cmp_greater_equal(new_ones, SuiteState::kMostSymptoms)) return;
    symptom = symptoms.insert(symptom, {.id = known ? kind : IdOfFailure(failure),
                                        .kind = kind,
                                        .known = known,
                                        .link = known ? result.known->link : ""});
  }
  symptom->Add(std::move(result.sample));
}

void Fold(CaseResult result, const SuiteCases& cases, SuiteState& state) {
  if (result.skipped) {
    ++state.tally.skipped;
    return;
  }
  const int64_t index = result.sample.index;
  const auto& [c, verdict] = result.sample.drawn;
  state.tally.Add(index, c, verdict, result.with_values);
  if (!cases.drawing().around.empty())
    AddTrial(state.tally.calls, index, c, verdict, SymptomKindOf(result));
  state.tally.coverage.Add(result.coverage);
  for (const CaseCoverage& copy : result.resized) state.tally.coverage.Add(copy);
  state.tally.resized += std::ssize(result.resized);
  state.tally.evidence.Add(c, cases.ChipOf(c), verdict,
                           {cases.are_saved(), result.known != nullptr});
  if (cases.are_saved() && result.known == nullptr &&
      state.misses.size() < SuiteState::kMostMisses) {
    const std::optional<std::string> reason = MissedExpectation(c, verdict);
    if (reason) state.misses.push_back({index, c.name, *reason, verdict.outcome, verdict.lacks_op});
  }
  if (verdict.failed()) AddFailure(std::move(result), state.symptoms);
}

}  // namespace

absl::Status Search(const StartedSuite& suite, int stride,
                    const std::function<Clock::time_point()>& end, SuiteState& state,
                    const RunListener& listener) {
  const Clock::time_point start = Clock::now();
  const double seconds_before = state.tally.seconds;
  const int64_t cases = suite.settings.budget.cases.value_or(kSeedLimit);
  const int64_t span =
      int64_t{stride} *
      std::max<int64_t>(std::llround(kSecondsPerTask / suite.pool->info().seconds_per_case), 1);
  Checker checker(suite, /*reruns_all=*/listener.on_case != nullptr);
  CompileAhead compile_ahead(suite, state.next_index, stride, cases);
  std::atomic<Clock::time_point> ends_at = end();
  absl::Status status;

  const auto fold = [&](absl::StatusOr<CaseResult>& result) {
    RETURN_IF_ERROR(result.status());
    const auto& [c, verdict] = result->sample.drawn;
    if (verdict.target_lost) {
      return absl::UnavailableError(
          Cat("case ", result->sample.index, ": ", verdict.FullMessage()));
    }
    if (listener.on_case && !result->skipped) listener.on_case(c, verdict);
    Fold(*std::move(result), *suite.cases, state);
    state.next_index += stride;
    return absl::OkStatus();
  };
  suite.pool->RunInOrder([&, next = state.next_index]() mutable -> TargetPool::Task {
    if (next >= cases || Clock::now() >= ends_at.load() || listener.interrupted()) return nullptr;
    const int64_t first = std::exchange(next, next + span);
    return [&, first](Target& target, int slot) -> TargetPool::Finish {
      std::vector<absl::StatusOr<CaseResult>> results;
      for (int64_t index = first; index < std::min(first + span, cases); index += stride) {
        compile_ahead.Await(index);
        if (!results.emplace_back(checker.CheckCase(index, target, slot)).ok()) break;
      }
      return [&, results = std::move(results)]() mutable {
        listener.change([&] {
          for (absl::StatusOr<CaseResult>& result : results) {
            if (status.ok()) status = fold(result);
          }
          state.tally.seconds = seconds_before + SecondsSince(start);
        });
        ends_at = end();
        return status.ok();
      };
    };
  });
  return status;
}

}  // namespace tilefuzz
