// A run's coverage: which pairs of traits it checked, and each op's results by rank, alignment,
// layout, dtype, strategy and orientation. docs/properties.md explains both.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/case.h"
#include "core/json.h"
#include "generators/steering/pair_set.h"
#include "properties/verdict.h"

namespace tilefuzz {

// The result of one call. kPlanned is a pass with no values to compare. kRefused includes a
// legitimate out-of-memory.
enum class CallResult : uint8_t { kPassed, kPlanned, kRefused, kFailed };

constexpr std::array<std::string_view, 4> EnumNames(CallResult) {
  return {"passed", "planned", "refused", "failed"};
}

// One case's contribution to the coverage.
struct CaseCoverage {
  struct Entry {
    Traits traits;
    CallResult result = CallResult::kPassed;
    bool checked = false;  // The call is valid, and a property was tried on it.
  };

  std::vector<Entry> calls;  // Those that ran.
  bool with_values = false;
};

CaseCoverage CaseCoverageOf(const Case& c, const Verdict& verdict, bool with_values);

// The order of Add and Merge makes no difference, and the size does not grow with the cases.
class Coverage {
 public:
  using Counts = std::array<int64_t, EnumNames(CallResult()).size()>;  // Calls, by CallResult.

  void Add(const CaseCoverage& coverage);
  void Merge(const Coverage& other);

  // `trait` belongs to one of MatrixAspects().
  Counts CountsOf(std::string_view op, Trait trait) const;
  Counts CountsOf(std::string_view op) const;
  // The layouts, strategies, orientations and dtypes that an op takes but has not passed on, such
  // as "mean: dtype bfloat4_b".
  std::vector<std::string> Gaps(const std::vector<std::string>& ops) const;

  // Whether any call was checked with values. If so, only such calls count towards checked().
  bool with_values() const { return with_values_.size() > 0; }
  const PairSet& checked() const { return with_values() ? with_values_ : without_values_; }

  friend bool operator==(const Coverage&, const Coverage&) = default;
  friend Json ToJson(const Coverage& coverage);
  friend Coverage ReadCoverage(const Field& field);

 private:
  PairSet with_values_;
  PairSet without_values_;
  std::map<Trait, std::array<Counts, kMatrixTraits>> matrix_;  // By the trait of the op.
};

inline int64_t CountOf(const Coverage::Counts& counts, CallResult result) {
  return counts[static_cast<size_t>(result)];
}

Json ToJson(const Coverage& coverage);
// Leaves out the ops and traits that this release does not have.
Coverage ReadCoverage(const Field& field);

// Whether a valid call of the op can have this trait.
bool OpTakes(std::string_view op, Trait trait);

struct PairReport {
  int64_t checked = 0;
  // Conditions for --where, of the pairs that these ops can reach but that were not checked.
  std::vector<std::string> never_reached;
};

PairReport ReportPairs(const Coverage& coverage, const std::vector<std::string>& ops);

// For summary.json: the counts, and the first of the pairs never reached.
Json SummariseCoverage(const Coverage& coverage, const std::vector<std::string>& ops);

}  // namespace tilefuzz
