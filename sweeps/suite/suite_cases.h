// The cases of a suite, by index: drawn to suit a target, or saved ones.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "corpus/known/known.h"
#include "generators/steering/case_stream.h"
#include "sweeps/settings/suite.h"

namespace tilefuzz {

// What a suite asks for, with its files read. It needs no target.
struct SuiteInputs {
  GeneratorSettings drawing;
  // The suite or its saved cases do. If not, cases are drawn for the chip that the device is.
  bool names_chip = false;
  std::vector<Case> saved;  // Those of the corpus that meet `ops` and `where`.
  std::map<std::string, Chip> chips;
  std::vector<KnownIssue> known;  // Of any target.
  // For each setting that names files, a hash of what they hold. Runs that agree on these and on
  // the other settings try the same cases and judge them alike, wherever the files lie.
  std::map<std::string, std::string> hashes;
};

absl::StatusOr<SuiteInputs> LoadInputs(const Suite& suite);

// Narrows the settings to what the target has and can use. Fails if it lacks an op that they name.
absl::StatusOr<Generator> GeneratorFor(GeneratorSettings settings, const TargetPool& pool);

// Safe to share between threads.
class SuiteCases {
 public:
  static absl::StatusOr<std::unique_ptr<SuiteCases>> Make(const Suite& suite, SuiteInputs inputs,
                                                          uint64_t seed, const TargetPool& pool);
  SuiteCases(const Suite& suite, SuiteInputs inputs, Generator generator, uint64_t seed);

  // With a number in `resized`, that resized copy of the case.
  absl::StatusOr<Case> At(int64_t index, int resized = 0) const;
  uint64_t seed() const { return stream_.seed(); }
  // Tells these cases from those that the same settings give on another target or release.
  std::string HashOfFirstCases() const;

  bool are_saved() const { return are_saved_; }
  const Generator& generator() const { return generator_; }
  // `c` is one of these cases, or was made from one.
  const Chip& ChipOf(const Case& c) const { return inputs_.chips.at(c.chip); }
  // Empty unless the cases are drawn for the target's own chip, and that is not the default.
  std::string DeviceChip() const;
  const GeneratorSettings& drawing() const { return generator_.settings(); }

 private:
  bool are_saved_;
  SuiteInputs inputs_;
  Generator generator_;
  CaseStream stream_;
};

}  // namespace tilefuzz
