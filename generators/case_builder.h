// Builds a valid case step by step.
#pragma once

#include <cstdint>
#include <vector>

#include "core/case/case.h"
#include "ops/spec/call.h"
#include "ops/spec/draw.h"

namespace tilefuzz {

struct CaseScale {
  int64_t budget = 0;   // The number of elements to aim at in each tensor.
  int64_t ceiling = 0;  // The most that any tensor may have.
  bool huge = false;    // Only the shapes are used, so neither padding nor arithmetic costs time.
  bool special_values = true;
  bool coarse_sums = false;
};

// What a target takes beyond plain calls.
struct CallExtras {
  bool configs = false;
  bool preallocated_outputs = false;
  bool open_shards = false;
  std::string_view shipped_configs;  // As in TargetInfo.

  // Null for the calls that are to have none.
  const described::Config* DrawConfigOf(Draw& draw, const OpSpec& op) const;
};

// The methods return false, and leave the case as it was, if what they drew is invalid or too
// large.
class CaseBuilder {
 public:
  CaseBuilder(Draw& draw, const Chip& chip, const CaseScale& scale, const CallExtras& extras = {})
      : draw_(draw), chip_(chip), scale_(scale), extras_(extras) {}

  // A call on new tensors.
  bool AddCall(const OpSpec& op);
  // A call whose first input is the last step's output.
  bool AddChainedCall(const OpSpec& op);
  // The only step again, on new tensors and with one thing changed, to test the program cache.
  bool AddRelatedCall();

  // To the last step. False if it does not apply to that.
  bool AddConfig(const described::Config& config);

  Case& built() { return case_; }

 private:
  TensorSpec DrawInput(const OpSpec& op, const Call& call, size_t input, const Shape& shape);
  // Draws the other inputs and the arguments of a call that has its first input.
  bool Complete(const OpSpec& op, Call& call);
  void DrawRequest(const OpSpec& op, Call& call);
  void DrawExtras();
  bool Affordable(const TensorSpec& spec) const;
  // `first` names the first input if the case has it already.
  bool Append(const OpSpec& op, const Call& drawn, const std::string& first = "");

  Draw& draw_;
  const Chip& chip_;
  CaseScale scale_;
  CallExtras extras_;
  Case case_;
  std::vector<TracedStep> traced_;
};

}  // namespace tilefuzz
