// The failures of a suite that share a signature, or that one known issue accounts for. A bug may
// show as many symptoms; findings.h groups them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/json.h"
#include "sweeps/confirm.h"
#include "sweeps/explanation.h"
#include "sweeps/lab.h"

namespace tilefuzz {

// What triage made of one failure. It is a pure function of that failure, so a shard arrives at the
// same as an unbroken run.
struct Diagnosis {
  Confirmation confirmation;
  Failure shrunk;
  std::optional<Explanation> rule;
};

struct Sample {
  int64_t index = 0;
  Failure drawn;
  std::vector<int64_t> earlier;  // If it failed in a worker: the cases that this had just run.
  std::optional<Diagnosis> diagnosis;

  const Failure& best() const { return diagnosis ? diagnosis->shrunk : drawn; }
};

struct Symptom {
  // Shrinking several and keeping the simplest steps around most local minima.
  static constexpr size_t kKeptSamples = 4;
  static constexpr size_t kKeptSightings = 512;

  // Enough to draw a failure again, with no target.
  struct Sighting {
    int64_t index = 0;
    int step = 0;
  };

  // Samples come in index order.
  void Add(Sample sample);
  // `other` is the same symptom in other cases.
  void Merge(Symptom other);

  int64_t first_case() const { return samples[0].index; }
  // The simplest of those that reproduce best.
  const Sample& best() const;

  std::string id;  // From the signature, or the known issue's.
  bool known = false;
  std::string link;  // Of the known issue.
  int64_t count = 0;
  std::vector<Sample> samples;      // Those of the lowest indices, and never none,
  std::vector<Sighting> sightings;  // and likewise.
  // A condition that all the sightings meet, for the entry that would make them known.
  std::string cover;
};

// Empty if either is yet to be found.
std::string EitherCover(const std::string& a, const std::string& b);

const std::string& FailingOp(const Failure& failure);

Json ToJson(const Failure& failure);
Failure ReadFailure(const Field& field);
Json ToJson(const Symptom& symptom);
Symptom ReadSymptom(const Field& field);

}  // namespace tilefuzz
