// Runs the experiments of one explanation, and records their outcomes.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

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
  TrialOutcome TryVaried(const Case& c);

  // Each runs at most `cases`, and fewer if they are hard to draw.
  void DrawUnbiased(int64_t cases, const CaseMix& mix, const Conjunction& within = {});
  void DrawWhere(const std::string& condition, int64_t cases);
  // As `--where` draws them. Returns the share that passed.
  double DrawInside(const Rule& rule, int64_t cases);

  // Another failure is a symptom of this bug if it meets the rule far more often than passing cases
  // do. Returns whether any became rows.
  bool AdoptSymptoms(const Rule& rule);

  Table& table() { return table_; }
  const Case& CaseOf(size_t row) const { return cases_[row]; }
  std::string Text(const Rule& rule) const;

 private:
  enum class Origin : uint8_t { kUnbiased, kInside, kAimed };

  void Record(const Case& c, bool failed, Origin origin);
  TrialOutcome Try(const Case& c, Origin origin);
  bool CouldShowBug(const Case& c, const Result& result) const;
  // Returns how many attempts it took.
  int64_t DrawFrom(const std::optional<Generator>& generator, int64_t cases, Origin origin);
  void DrawSteered(const Generator& generator, int64_t cases);

  Trials& trials_;
  Table table_;
  std::vector<Case> cases_;                                                 // One for each row.
  std::map<std::string, std::vector<std::pair<Case, Origin>>> other_bugs_;  // By signature.
  int64_t next_index_ = 0;
};

}  // namespace tilefuzz
