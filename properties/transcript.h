// What was sent to a target during a case and what came back, and the properties that send it all
// again with one thing changed.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "properties/verdict.h"
#include "targets/target.h"

namespace tilefuzz {

// A tensor that the target holds.
struct HeldTensor {
  std::string name;
  std::variant<Input, Step> origin;  // As it was sent.
  int step = 0;                      // The step that made it, or first read it.
  Handle handle{};
  TensorSpec spec;      // As the target describes it, as far as it does.
  PackedTensor values;  // Empty if the case has none.
  std::vector<int64_t> undetermined;
  size_t output = 0;             // Which of its step's outputs it is.
  bool is_preallocated = false;  // It was uploaded for a step to write into.
};

// In the order in which they were made.
using Transcript = std::vector<HeldTensor>;

const HeldTensor* FindHeld(const Transcript& transcript, std::string_view name);

// The first step that ends differently in a second run.
struct Divergence {
  int step = 0;
  std::optional<Problem> problem;  // If absent, the step's result differs.
  std::string detail;
  std::optional<WrongMap> wrong;
};

bool HasPadding(const TensorSpec& spec);

// With clean padding poisoned, and poisoned padding clean.
std::optional<Divergence> RerunWithOtherPadding(const Transcript& transcript, Target& target,
                                                const CaseOptions& options);
std::optional<Divergence> RerunWithOtherPreallocation(const Transcript& transcript, Target& target,
                                                      const CaseOptions& options);
std::optional<Divergence> RerunWithoutCache(const Transcript& transcript, Target& target,
                                            CaseOptions options);

}  // namespace tilefuzz
