// Measures the fuzzer: with one fault switched on, how soon is it found, and how small does it
// shrink?
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generators/generator.h"
#include "triage/shrink/shrink.h"

namespace tilefuzz {

// Ours, and the baselines of sweeps/score/baselines.h. The sweep is judged by shape and PCC.
enum class Approach : uint8_t { kTilefuzz, kSweep, kUniform };

constexpr std::array<std::string_view, 3> EnumNames(Approach) {
  return {"tilefuzz", "sweep", "uniform"};
}

// One search, on one core, which ends at the first find or at the cap.
struct Trial {
  uint64_t seed = 0;
  int64_t cases = 0;
  double seconds = 0;  // Of processor time.
  // Shrunk if the approach is ours. The baselines have no shrinker.
  std::optional<Failure> found;
};

struct TrialSettings {
  const Generator& generator;
  int64_t cap = 0;
  std::function<bool()> interrupted = [] { return false; };
  bool steers = true;
  std::optional<double> worker_seconds;  // As for MakeModelTarget.
};

// The processor time that this thread has had.
double ThreadSeconds();

// A failure counts only if the case does not fail without the fault, as it may when PCC judges.
Trial RunTrial(const std::string& fault, Approach approach, uint64_t seed,
               const TrialSettings& settings);

// By cases until the find, where a miss counts as longest. `trials` is not empty.
const Trial& MedianOf(const std::vector<Trial>& trials);

// Of the case's largest tensor, outputs included.
int64_t LargestTensor(const Case& c);

}  // namespace tilefuzz
