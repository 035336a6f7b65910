#include "triage/explain/experiment_log.h"

#include <algorithm>

#include "generators/edits/case_checks.h"
#include "generators/steering/case_stream.h"

namespace tilefuzz {
namespace {

// Drawing gives up on a rare condition after this many attempts for each case that was wanted.
constexpr int64_t kAttemptsPerCase = 40;
constexpr int kAttemptsAtOneCase = 1000;
constexpr int64_t kFewestToSteer = 120;
constexpr int64_t kMostSteered = 200;
constexpr int64_t kAttemptsToSteer = 12;

}  // namespace

ExperimentLog::ExperimentLog(const Case& failure, Trials& trials)
    : trials_(trials), table_(TermsFor(trials.op())) {
  Record(failure, true, Origin::kAimed);
}

void ExperimentLog::Add(const Failure& known) {
  const Result result = trials_.Judge(known.c, known.verdict);
  if (result.outcome == TrialOutcome::kBug)
    Record(UpToStep(known.c, result.step), true, Origin::kUnbiased);
}

TrialOutcome ExperimentLog::TryVaried(const Case& c) {
  return !trials_.done() && trials_.IsWorthRunning(c) ? Try(c, Origin::kAimed)
                                                      : TrialOutcome::kUnknown;
}

void ExperimentLog::DrawUnbiased(int64_t cases, const CaseMix& mix, const Conjunction& within) {
  if (cases <= 0 || trials_.done()) return;
  DrawFrom(trials_.Drawing(Text({within}), kAttemptsAtOneCase / 2, mix), cases, Origin::kUnbiased);
}

void ExperimentLog::DrawWhere(const std::string& condition, int64_t cases) {
  if (cases <= 0 || trials_.done()) return;
  DrawFrom(trials_.Drawing(condition, kAttemptsAtOneCase / 2, trials_.mix()), cases,
           Origin::kAimed);
}

double ExperimentLog::DrawInside(const Rule& rule, int64_t cases) {
  if (cases <= 0 || trials_.done()) return 0;
  const size_t first = table_.rows();
  const std::optional<Generator> generator = trials_.Drawing(Text(rule), 2 * kAttemptsAtOneCase);
  // A run starts with cases that are steered to be unusual. Each takes several to choose from.
  const int64_t steered = cases < kFewestToSteer ? 0 : std::min(cases / 2, kMostSteered);
  if (!generator) return 1;
  if (DrawFrom(generator, cases - steered, Origin::kInside) < kAttemptsToSteer * cases) {
    DrawSteered(*generator, steered);
  } else {
    DrawFrom(generator, steered, Origin::kInside);
  }
  // A rule whose cases can hardly be drawn is not confirmed.
  constexpr double kAssumedPasses = 0.3;
  const RowSet drawn = table_.RowsFrom(first);
  return ((drawn - table_.failed()).Count() + kAssumedPasses) / (drawn.Count() + kAssumedPasses);
}

bool ExperimentLog::AdoptSymptoms(const Rule& rule) {
  const RowSet unbiased = table_.unbiased();
  const double usual = (table_.Where(rule).CountShared(unbiased) + 1.0) / (unbiased.Count() + 2);
  const Expression condition = ParseCondition(Text(rule)).value();
  return std::erase_if(other_bugs_, [&](const auto& entry) {
           const auto& [signature, failures] = entry;
           double inside = 0;
           double all = 0;
           for (const auto& [c, origin] : failures) {
             if (origin != Origin::kUnbiased) continue;
             ++all;
             inside += HoldsAtEnd(condition, c) ? 1 : 0;
           }
           if (inside / (all + 1) < std::min(0.8, 0.3 + usual)) return false;
           trials_.Adopt(signature);
           for (const auto& [c, origin] : failures) Record(c, true, origin);
           return true;
         }) > 0;
}

std::string ExperimentLog::Text(const Rule& rule) const {
  return TextOf(rule, trials_.op().name, table_.terms());
}

void ExperimentLog::Record(const Case& c, bool failed, Origin origin) {
  const std::vector<TracedStep> traced = Trace(c);
  table_.Add({c, traced.size() - 1, traced.back()}, failed, origin == Origin::kUnbiased);
  cases_.push_back(c);
}

// Only a case that `--where` drew counts against a rule by being refused or empty: no other such
// case would ever be drawn for it.
TrialOutcome ExperimentLog::Try(const Case& c, Origin origin) {
  const bool is_new = !trials_.WasRun(c);
  const Result result = trials_.Run(c);
  if (!is_new || result.outcome == TrialOutcome::kUnknown) return result.outcome;
  const Case ran = UpToStep(c, result.step);
  if (result.outcome == TrialOutcome::kOtherBug) {
    other_bugs_[result.signature].emplace_back(ran, origin);
  } else if (result.outcome == TrialOutcome::kBug || origin == Origin::kInside ||
             CouldShowBug(ran, result)) {
    Record(ran, result.outcome == TrialOutcome::kBug, origin);
  }
  return result.outcome;
}

bool ExperimentLog::CouldShowBug(const Case& c, const Result& result) const {
  if (result.outcome == TrialOutcome::kRefused) return trials_.refusal_counts_as_pass();
  return !HasEmptyTensor(c) || HasEmptyTensor(cases_[0]);
}

int64_t ExperimentLog::DrawFrom(const std::optional<Generator>& generator, int64_t cases,
                                Origin origin) {
  int64_t attempts = 0;
  const int64_t most_attempts = kAttemptsPerCase * cases + kAttemptsAtOneCase;
  for (; generator && cases > 0 && attempts < most_attempts && !trials_.done(); --cases) {
    const absl::StatusOr<Case> c = generator->Generate(kExperimentSeed, next_index_++, &attempts);
    if (c.ok()) Try(*c, origin);
  }
  return attempts;
}

void ExperimentLog::DrawSteered(const Generator& generator, int64_t cases) {
  const CaseStream stream(generator, kExperimentSeed + next_index_++, /*steers=*/true);
  for (int64_t index = 0; index < cases && !trials_.done(); ++index) {
    const absl::StatusOr<Case> c = stream.At(index);
    if (!c.ok()) return;
    Try(*c, Origin::kInside);
  }
}

}  // namespace tilefuzz
