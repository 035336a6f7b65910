// The cases of a run, in order. With steering, each of the first few thousand is the one, of
// several times as many candidates, that adds the most new pairs of traits. Results play no part in
// that, so every job, shard and resumed run arrives at the same cases.
#pragma once

#include <cstdint>
#include <memory>

#include "generators/generator.h"

namespace tilefuzz {

// No case from this index on is steered.
inline constexpr int64_t kSteeredCases = 5000;

class CaseStream {
 public:
  // The generator must outlive the stream.
  CaseStream(const Generator& generator, uint64_t seed, bool steers);
  CaseStream(CaseStream&& other) noexcept;
  ~CaseStream();

  // A pure function of the settings, the seed and the index. Any thread may ask, in any order; a
  // steered case first has those before it chosen. Fails as Generator::Generate does.
  absl::StatusOr<Case> At(int64_t index) const;

  const Generator& generator() const { return generator_; }
  uint64_t seed() const { return seed_; }

 private:
  class Steering;

  const Generator& generator_;
  uint64_t seed_;
  std::unique_ptr<Steering> steering_;  // Null without steering.
};

}  // namespace tilefuzz
