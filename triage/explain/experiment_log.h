// Runs the experiments of one explanation, and records their outcomes in a table.
#pragma once

#include <string>
#include <vector>

#include "generators/edits/field.h"
#include "triage/explain/table.h"
#include "triage/explain/trials.h"

namespace tilefuzz {

// No run's seed, so that a run is an independent test of a rule.
inline constexpr uint64_t kExperimentSeed = uint64_t{1} << 60;

class ExperimentLog {
 public:
  // `failure` ends with the step that fails, and becomes row 0.
  ExperimentLog(const Case& failure, Trials& trials);

  void Add(const Failure& known);
  // Gives kUnknown if the case is not worth running.
  TrialOutcome TryEdited(const Case& c);
  Result TryDrawn(const Case& c) { return Try(c, /*is_drawn=*/true); }
  // Runs at most `cases`, and fewer if they are hard to draw. With no `mix`, they are of the kinds
  // that `--where` draws.
  void DrawWhere(const std::string& condition, int64_t cases, std::optional<CaseMix> mix);

  // Finds where the outcome changes between two values of a number. Returns the passing value next
  // to that.
  int64_t Bisect(const Case& c, const NumberField& number, int64_t failing, int64_t passing);
  // Whether the outcome shows that a case is free of the bug.
  bool IsCure(TrialOutcome outcome) const;

  Trials& trials() { return trials_; }
  Table& table() { return table_; }
  const Case& CaseOf(size_t row) const { return cases_[row]; }
  std::string Text(const Rule& rule) const;

 private:
  void Record(const Case& c, RowOutcome outcome, bool is_drawn);
  Result Try(const Case& c, bool is_drawn);

  Trials& trials_;
  Table table_;
  std::vector<Case> cases_;  // One for each row.
  int64_t next_index_ = 0;
};

}  // namespace tilefuzz
