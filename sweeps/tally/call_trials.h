// For each call that a suite draws around, what became of it and of its variations.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/json.h"
#include "properties/verdict.h"

namespace tilefuzz {

struct CallTrial {
  std::string change;  // As in a CallNote.
  std::string to;
  Outcome outcome = Outcome::kPass;
  bool judged_values = false;
  std::string message;
  std::string symptom;  // Of a failure: the `kind` of its Symptom.
};

struct CallTrials {
  std::string source;  // These two are empty until the call itself has run.
  std::string text;
  // By case index: the call itself, its single changes, and the first random variation with each
  // symptom.
  std::map<int64_t, CallTrial> trials;
};

// By the call's name.
using TrialsByCall = std::map<std::string, CallTrials>;

// For a case that was drawn around a call.
void AddTrial(TrialsByCall& calls, int64_t index, const Case& c, const Verdict& verdict,
              const std::string& symptom);
void Merge(TrialsByCall& calls, const TrialsByCall& more);

Json ToJson(const TrialsByCall& calls);
TrialsByCall ReadTrialsByCall(const Field& field);

}  // namespace tilefuzz
