// The failures of a suite that share a signature, or that one known issue accounts for. A bug may
// show as many symptoms; findings.h groups them.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/json.h"
#include "triage/context.h"
#include "triage/explanation.h"
#include "triage/same_bug.h"
#include "triage/shrink/confirm.h"

namespace tilefuzz {

// How a case ends on an earlier release of the target.
struct EarlierRelease {
  std::string release;
  Outcome outcome = Outcome::kPass;
};

// What triage made of one failure. It is a pure function of that failure, so a run shard gets the
// same as an unbroken run.
struct Diagnosis {
  Confirmation confirmation;
  Failure shrunk;
  // The symptom's later samples are not triaged, though a run shard may have done some.
  bool is_last_needed = false;
  std::optional<Failure> root;       // If it was shrunk.
  std::optional<Explanation> rule;   // Of the root, if a finding shows it.
  std::optional<Effects> effects;    // On the root.
  std::optional<Failure> realistic;  // A real network's call that fails as the root does.
  std::vector<EarlierRelease> earlier_releases;  // The newest first.
  bool cut_short = false;  // The run's time ended. A resumed run goes on from `shrunk`.
};

struct Sample {
  int64_t index = 0;
  Failure drawn;
  std::vector<int64_t> earlier;  // If it failed in a worker: the cases that this had just run.
  std::optional<Diagnosis> diagnosis;
  int resized = 0;  // If not 0, `drawn` is the resized copy with this number of the run's case.

  const Failure& best() const { return diagnosis ? diagnosis->shrunk : drawn; }
  bool has_root() const { return diagnosis && diagnosis->root; }
  const Failure& root() const { return has_root() ? *diagnosis->root : best(); }
  std::optional<Effects> effects() const { return diagnosis ? diagnosis->effects : std::nullopt; }
  Reproduces reproduces() const {
    return diagnosis ? diagnosis->confirmation.reproduces : Reproduces::kNotTried;
  }
};

// Which calls a known issue for a symptom may cover, by the evidence of the run.
struct Scope {
  void Merge(Scope other);

  // Rules under which nearly every call was seen to fail. Each run shard may give one.
  std::set<std::string> conditions;
  std::set<std::string> passed_ids;  // Of the cases that met one and passed.
  std::vector<Case> passed_cases;    // A few of any that passed, with the same ops.
};

struct Symptom {
  // Shrinking several and keeping the simplest avoids most local minima.
  static constexpr size_t kFirstSamples = 3;
  static constexpr size_t kKeptOccurrences = 512;

  // Enough to draw a failure again, with no target.
  struct Occurrence {
    int64_t index = 0;
    int step = 0;
    std::string case_id;
    bool in_scope = false;  // It meets one of the scope's conditions.
    int resized = 0;
  };

  // Samples come in index order.
  void Add(Sample sample);
  // `other` is the same symptom in other cases.
  void Merge(Symptom other);

  int64_t first_case() const { return samples[0].index; }
  // The sample that ran the fewest programs.
  const Sample& simplest() const;
  // The samples that an unbroken run looks at.
  std::span<const Sample> triaged() const;
  // The simplest of those that reproduce best.
  const Sample& best() const;

  // Whether it holds failures of the same signature or known issue.
  bool IsOfKind(const std::string& other_kind, bool is_known) const {
    return known == is_known && kind == other_kind;
  }

  std::string id;    // That of the first failure, or of the known issue.
  std::string kind;  // The signature, or the known issue's id.
  // If an earlier release gave its finding another id than that of its first symptom.
  std::string finding_id;
  bool known = false;
  std::string link;  // Of the known issue.
  int64_t count = 0;
  std::set<std::string> ops;  // Of the steps that failed.
  // In index order, and never none: the first few, and the one that ran the fewest programs. That
  // one shows an op's own bug where one in a shared program has the same signature.
  std::vector<Sample> samples;
  std::vector<Occurrence> occurrences;  // Those of the lowest indices.
  Scope scope;
};

// "mean-values-3f9a1c", for a symptom with this first failure. Unless the message names its cause,
// the hash takes in the case, so that two bugs do not get one id.
std::string IdOfFailure(const Failure& first);

Json ToJson(const Failure& failure);
Failure ReadFailure(const Field& field);
Json ToJson(const Symptom& symptom);
Symptom ReadSymptom(const Field& field);

}  // namespace tilefuzz
