// `placement_independent` and `config_independent`: a call agrees with itself under another
// placement, layout or config. They are for outputs that no reference has judged. Two outputs that
// both lie in the reference's intervals agree already, and the other call is drawn in its own turn.
#pragma once

#include "generators/edits/edit.h"
#include "properties/check.h"
#include "properties/transcript.h"
#include "properties/verdict_builder.h"

namespace tilefuzz {

// A change that must leave the results alone. The edit is empty if the case has nothing to change.
struct OtherCall {
  Property property;
  std::string_view cause;
  Edit edit;
};

std::vector<OtherCall> OtherCallsOf(const Case& c);

// The case has passed with values, and `first` is what the target held then.
void CheckAgreement(const Case& c, const Transcript& first, Target& target,
                    const CheckOptions& options, VerdictBuilder& result);

}  // namespace tilefuzz
