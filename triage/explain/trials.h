// Runs the cases of one explanation within its budget, and says which show the bug in question.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "generators/generator.h"
#include "triage/context.h"

namespace tilefuzz {

enum class TrialOutcome : uint8_t {
  kBug,
  kNoBug,     // The case passed.
  kRefused,   // The call was rightly refused, or did not fit.
  kOtherBug,  // Another failure or a known issue, which may hide this bug.
  kUnknown,   // The case could not be checked, or ended before a step of the op.
};

struct Result {
  TrialOutcome outcome = TrialOutcome::kUnknown;
  int step = 0;
};

class Trials {
 public:
  Trials(const Failure& failure, const TriageContext& context, const GeneratorSettings& drawing,
         int budget);

  // A case that was run before is not run again. Past the limit, gives kUnknown.
  Result Run(const Case& given);
  bool WasRun(const Case& c) const;
  Result Judge(const Case& c, const Verdict& verdict) const;
  static bool IsSameCase(const Case& a, const Case& b);

  // Makes later cases shapes-only, if the target runs those on a mock device and the bug shows
  // there too. Returns whether it does.
  bool MoveToMockDevice(const Case& failure);
  void set_on_mock_device(bool on) { on_mock_device_ = on; }

  // Whether a varied case is one to run: as valid as the failure, and not much slower than a run's
  // cases.
  bool IsWorthRunning(const Case& c) const;
  // The kinds of case that could show the bug. Others would add clauses that are true of any bug.
  const CaseMix& mix() const { return mix_; }
  // Whether a correct target may refuse the failure's own case: one that is invalid, unsupported
  // or too large. Otherwise a refusal only says which calls the op accepts.
  bool refusal_is_cure() const {
    return mix_.invalid_percent > 0 || mix_.in_domain_percent < 100 ||
           failure_.verdict.property == Property::kFits;
  }
  // Cases of the op, for which the condition holds. Absent if none could be drawn.
  std::optional<Generator> Drawing(const std::string& condition, int attempts,
                                   std::optional<CaseMix> mix = std::nullopt) const;

  // Lets this many more cases run, as far as the budget goes.
  void Allow(int64_t cases) { limit_ = std::min(budget_, spent_ + cases); }
  bool done() const { return spent_ >= limit_ || stopped(); }
  bool stopped() const { return target_lost_ || context_.stop(); }
  int64_t spent() const { return spent_; }
  int64_t left() const { return budget_ - spent_; }

  // False if the bug shows in a case that moves no data.
  bool has_data() const {
    return !on_mock_device_ && !failure_.c.shapes_only && !drawing_.shapes_only;
  }
  const OpSpec& op() const { return op_; }
  const Chip& chip() const { return drawing_.chip; }
  int64_t max_elements() const { return drawing_.max_elements; }

 private:
  bool IsSameBug(const Verdict& verdict) const;
  Case AsRun(Case c) const;

  const Failure& failure_;
  const TriageContext& context_;
  const OpSpec& op_;
  GeneratorSettings drawing_;
  CheckOptions options_;
  CaseMix mix_;
  std::set<std::string> messages_;  // Of the failures that counted as this bug.
  std::unordered_map<uint64_t, Result> results_;
  int64_t budget_;
  int64_t limit_ = 0;
  int64_t spent_ = 0;
  bool target_lost_ = false;
  bool on_mock_device_ = false;
};

// The case without the steps after this one, and without what it expected.
Case UpToStep(Case c, int step);

}  // namespace tilefuzz
