// What `replay` says of one case.
#pragma once

#include <optional>
#include <string>

#include "core/json.h"
#include "corpus/baseline.h"
#include "corpus/known/known.h"

namespace tilefuzz {

struct Replayed {
  Case c;
  Verdict verdict;
  const KnownIssue* known = nullptr;
  std::optional<std::string> miss;  // Why it is not as expected.

  // If the case is from a baseline.
  std::optional<BaselineRecord> record;
  BaselineChange change = BaselineChange::kNone;
};

Json ToJson(const Replayed& result, const std::string& target);

std::string DescribeReplayed(const Replayed& result);

// What the last line says of a case that neither passed in full nor failed, after their number.
std::string RemarkOn(const Replayed& result);

}  // namespace tilefuzz
