#include "triage/explain/experiment_log.h"

#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"

namespace tilefuzz {
namespace {

// Drawing gives up on a rare condition after this many attempts for each case that was wanted.
constexpr int64_t kAttemptsPerCase = 100;
constexpr int kAttemptsAtOneCase = 700;

}  // namespace

ExperimentLog::ExperimentLog(const Case& failure, Trials& trials)
    : trials_(trials), table_(TermsFor(trials.op(), trials.has_data())) {
  Record(failure, RowOutcome::kFailed, /*is_drawn=*/false);
}

void ExperimentLog::Add(const Failure& known) {
  const Result result = trials_.Judge(known.c, known.verdict);
  if (result.outcome == TrialOutcome::kBug)
    Record(UpToStep(known.c, result.step), RowOutcome::kFailed, /*is_drawn=*/true);
}

TrialOutcome ExperimentLog::TryEdited(const Case& c) {
  return trials_.IsWorthRunning(c) ? Try(c, /*is_drawn=*/false).outcome : TrialOutcome::kUnknown;
}

void ExperimentLog::DrawWhere(const std::string& condition, int64_t cases,
                              std::optional<CaseMix> mix) {
  if (cases <= 0 || trials_.done()) return;
  const std::optional<Generator> generator =
      trials_.Drawing(condition, (mix ? 1 : 5) * kAttemptsAtOneCase, mix);
  int64_t attempts = 0;
  const int64_t most_attempts = kAttemptsPerCase * cases + kAttemptsAtOneCase;
  for (; generator && cases > 0 && attempts < most_attempts && !trials_.done(); --cases) {
    const absl::StatusOr<Case> c = generator->Generate(kExperimentSeed, next_index_++, &attempts);
    if (c.ok()) TryDrawn(*c);
  }
}

int64_t ExperimentLog::Bisect(const Case& c, const NumberField& number, int64_t failing,
                              int64_t passing) {
  while (std::abs(passing - failing) > 1) {
    const int64_t middle = (passing + failing) / 2;
    const TrialOutcome outcome = TryEdited(Apply(c, SetNumber(number, middle)));
    if (outcome != TrialOutcome::kBug && !IsCure(outcome)) break;
    (outcome == TrialOutcome::kBug ? failing : passing) = middle;
  }
  return passing;
}

bool ExperimentLog::IsCure(TrialOutcome outcome) const {
  return outcome == TrialOutcome::kNoBug ||
         (outcome == TrialOutcome::kRefused && trials_.refusal_is_cure());
}

std::string ExperimentLog::Text(const Rule& rule) const {
  return TextOf(rule, trials_.op().name, table_.terms());
}

void ExperimentLog::Record(const Case& c, RowOutcome outcome, bool is_drawn) {
  const std::vector<TracedStep> traced = Trace(c);
  table_.Add({c, traced.size() - 1, traced.back()}, outcome, is_drawn);
  cases_.push_back(c);
}

// A case that could not have shown the bug gets no row, or the rule would gain clauses that only
// say which calls the op accepts.
Result ExperimentLog::Try(const Case& c, bool is_drawn) {
  const bool is_new = !trials_.WasRun(c);
  const Result result = trials_.Run(c);
  const bool failed = result.outcome == TrialOutcome::kBug;
  if (!is_new || (!failed && !IsCure(result.outcome))) return result;
  const Case ran = UpToStep(c, result.step);
  if (failed) {
    Record(ran, RowOutcome::kFailed, is_drawn);
  } else if (!HasEmptyTensor(ran) || HasEmptyTensor(cases_[0])) {
    Record(ran, result.outcome == TrialOutcome::kNoBug ? RowOutcome::kPassed : RowOutcome::kRefused,
           is_drawn);
  }
  return result;
}

}  // namespace tilefuzz
