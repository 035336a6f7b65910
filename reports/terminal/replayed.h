// What `replay` prints for each case, and as its summary line.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/json.h"
#include "corpus/baseline.h"
#include "corpus/known/known.h"
#include "sweeps/tally/evidence.h"

namespace tilefuzz {

struct Replayed {
  Case c;
  Verdict verdict;
  const KnownIssue* known = nullptr;
  std::optional<std::string> miss;  // Why it is not as expected.
  Evidence evidence;

  // If the case is from a baseline.
  std::optional<BaselineRecord> record;
  BaselineChange change = BaselineChange::kNone;
};

Json ToJson(const Replayed& result, const std::string& target);

std::string DescribeReplayed(const Replayed& result);

// For the summary line.
struct ReplayTotals {
  void Add(const Replayed& result);
  std::string Describe(const TargetInfo& target) const;

  int64_t cases = 0;
  int64_t as_expected = 0;
  std::map<std::string, int64_t> remarks;  // Case counts, by why they neither passed nor failed.
};

}  // namespace tilefuzz
