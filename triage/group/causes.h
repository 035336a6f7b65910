// Which symptoms have one cause. This depends only on the samples that an unbroken run triages, so
// merged run shards get the same result.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "triage/group/symptom.h"

namespace tilefuzz {

// The new symptoms that have one root, and the sample whose root stands for them all.
struct Cause {
  struct Member {
    const Symptom* symptom;
    const Sample* sample;  // The best of those that have this cause.
  };

  const Sample* best = nullptr;
  std::vector<Member> members;
};

// They point into `symptoms`. The simplest comes first.
std::vector<Cause> CausesOf(std::span<const Symptom> symptoms);

// Run shards may have explained other samples than the one that is the best of all.
const Explanation* RuleOf(const Cause& cause);

// For causes of different suites. As within one, failures stay together until they are shown to
// differ.
bool MayBeOneBug(const Cause& a, const Cause& b);

}  // namespace tilefuzz
