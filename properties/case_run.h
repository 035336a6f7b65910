// One run of a case's steps on a target, with each upload and each step judged as it happens.
#pragma once

#include <optional>

#include "properties/check.h"
#include "properties/compare/compare.h"
#include "properties/transcript.h"
#include "properties/verdict_builder.h"

namespace tilefuzz {

// The methods that return bool say whether the case goes on.
class CaseRun {
 public:
  CaseRun(const Case& c, Target& target, const CheckOptions& options, VerdictBuilder& result);

  bool RunSteps();

  bool has_values() const { return has_values_; }
  const CaseOptions& case_options() const { return case_options_; }
  const Transcript& transcript() const { return transcript_; }

 private:
  bool RunStep(int index);
  // The step as the reference sees it, with the specs that its inputs really have.
  TracedStep TraceStep(const Step& step) const;
  CallValidity ValidityOf(int index, const TracedStep& traced) const;
  // Once the inputs are uploaded and the request is resolved.
  CallValidity WithPlacement(CallValidity validity, const TracedStep& traced, const Step& step);
  // An invalid placement makes a request invalid only on a target that looks at placement.
  CallValidity ValidityOfBadPlacement(const absl::Status& status, bool may_be_accepted);

  // Whether the step's indices, if it has any, are known to lie inside what they index.
  bool HasIndicesInside(const TracedStep& traced, const Step& step) const;

  bool CanTake(const Step& step);
  bool Upload(Input input, int step, CallValidity validity);
  // Adds them to the inputs of the step.
  bool UploadPreallocated(const TracedStep& traced, int index, Step& step,
                          const CallValidity& validity);
  bool FailOnInvalidUpload(const HeldTensor& held, const std::string& reason);
  bool CheckRoundTrip(const HeldTensor& held);

  // The step's outputs are the last tensors of the transcript.
  bool CheckOutputs(const TracedStep& traced, const Step& step);
  // `traced` has only that output.
  bool CheckOutput(const TracedStep& traced, HeldTensor& output);
  bool CheckInputsUnchanged(const TracedStep& traced, const Step& step);
  bool CheckValues(const TracedStep& traced, const Step& step, std::span<HeldTensor> outputs);
  // False if the output must be compared as a whole: it is wrong, or the op cannot be judged so.
  bool PassesPieceByPiece(const TracedStep& traced, const Step& step, const Precision& precision,
                          HeldTensor& output);
  void CountCompared(const Comparison& comparison, HeldTensor& output);
  bool CompareOutput(const StepValues& values, HeldTensor& output);
  bool CheckDestination(const HeldTensor& destination, const HeldTensor& output);
  bool StoreIntegers(HeldTensor& output);

  const Case& case_;
  Target& target_;
  const TargetInfo& info_;
  const CheckOptions& options_;
  VerdictBuilder& result_;
  CaseOptions case_options_;
  bool has_values_;
  Transcript transcript_;
};

// With the values that the target holds of the step's inputs.
ReferenceInputs ReferenceInputsOf(const TracedStep& traced, const Step& step,
                                  const Transcript& transcript, const Precision& precision);

}  // namespace tilefuzz
