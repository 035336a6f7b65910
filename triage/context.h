// A failure, and what confirming, shrinking and explaining need in order to run more cases.
#pragma once

#include <functional>

#include "properties/check.h"

namespace tilefuzz {

struct Failure {
  Case c;
  Verdict verdict;
};

inline const std::string& FailingOp(const Failure& failure) {
  return failure.c.steps[failure.verdict.step].op;
}

struct TriageContext {
  Target& target;
  CheckOptions options;
  // Once it returns true, work ends with the best result so far.
  std::function<bool()> stop = [] { return false; };
  // The failures that a known issue accounts for. They say nothing about a new one, which must not
  // shrink into them.
  std::function<bool(const Case&, const Verdict&)> is_known = [](const Case&, const Verdict&) {
    return false;
  };
};

}  // namespace tilefuzz
