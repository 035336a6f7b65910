// One run of a case's steps on a target, with each upload and each step judged as it happens.
#pragma once

#include <optional>

#include "properties/check.h"
#include "properties/judge.h"
#include "properties/transcript.h"

namespace tilefuzz {

// The methods that return bool say whether the case goes on.
class CaseRun {
 public:
  CaseRun(const Case& c, Target& target, const CheckOptions& options, Judge& judge);

  bool RunSteps();

  bool has_values() const { return has_values_; }
  const CaseOptions& case_options() const { return case_options_; }
  const Transcript& transcript() const { return transcript_; }

 private:
  bool RunStep(int index);
  // What the oracle knows of the step, with the specs that its inputs really have.
  TracedStep TraceStep(const Step& step) const;
  Standing StandingOf(int index, const TracedStep& traced) const;
  // Once the inputs are uploaded and the request is resolved.
  Standing WithPlacement(Standing standing, const TracedStep& traced, const Step& step);
  // An invalid placement makes a request invalid only on a target that looks at placement.
  Standing Misplaced(const absl::Status& status);

  // Whether the step's indices, if it has any, are known to lie inside their table.
  bool IndicesAreInside(const TracedStep& traced, const Step& step) const;

  bool Upload(Input input, int step, Standing standing);
  bool FailOnInvalidUpload(const Held& held, const std::string& reason);
  bool CheckRoundTrip(const Held& held);

  bool CheckOutput(const TracedStep& traced, Held& output);
  bool CheckInputsUnchanged(const Step& step);
  bool CheckValues(const TracedStep& traced, const Step& step, Held& output);
  bool StoreIntegers(Held& output);

  const Case& case_;
  Target& target_;
  const TargetInfo& info_;
  const CheckOptions& options_;
  Judge& judge_;
  CaseOptions case_options_;
  bool has_values_;
  Transcript transcript_;
};

}  // namespace tilefuzz
