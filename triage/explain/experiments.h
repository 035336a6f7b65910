// Chooses the cases from which a rule is learnt: those most likely to prove the present one wrong.
#pragma once

#include <map>

#include "ops/spec/draw.h"
#include "triage/explain/experiment_log.h"

namespace tilefuzz {

class Experiments {
 public:
  explicit Experiments(ExperimentLog& log)
      : log_(log), trials_(log.trials()), table_(log.table()), draw_(kExperimentSeed, 0, 0) {}

  // Runs at most `cases`, and fits the rule anew.
  void RunRound(int64_t cases);

  // The best fit so far, which may be far from true.
  const Rule& guess() const { return rule_; }
  // A rule that covers most of the failures seen, and inside which next to no drawn case has
  // passed, if there is one. Runs no case.
  std::optional<Rule> FitPreciseRule();

 private:
  void DrawBeside(int64_t cases);
  Case Pick(const RowSet& rows);
  int64_t LargestDim(const Case& c) const;
  void BisectThreshold(const Expression& clause, const Case& c);
  void BisectThresholds();
  void Vary(int64_t cases);

  ExperimentLog& log_;
  Trials& trials_;
  Table& table_;
  Rule rule_ = {{}};
  Draw draw_;
  std::map<int, int> bisections_;  // How often each term's threshold was bisected.
  int64_t rounds_ = 0;
};

}  // namespace tilefuzz
