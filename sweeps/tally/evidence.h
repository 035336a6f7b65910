// Counts what a command checked, and decides whether that is enough to report success. Used by
// runs, replays, baselines and the C++ library.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/case/case.h"
#include "core/json.h"
#include "properties/verdict.h"

namespace tilefuzz {

// Counts of calls.
struct OpEvidence {
  int64_t calls = 0;  // However they ended.
  int64_t valid = 0;  // Valid ones that passed or failed a check.
  // Invalid calls that were checked, and saved cases that ended as expected.
  int64_t other = 0;
  int64_t errors = 0;    // That no known issue accounts for.
  int64_t judged = 0;    // Some element of the output was judged.
  int64_t unjudged = 0;  // The output had elements, but none was judged.
  int64_t offered = 0;   // Valid ones, however they ended.
  int64_t accepted = 0;  // Those of them that gave an output.
};

struct Evidence {
  struct Origin {
    bool is_saved = false;
    bool is_known = false;  // Its failure or error was expected.
  };

  void Add(const Case& c, const Chip& chip, const Verdict& verdict, Origin origin);
  void Merge(const Evidence& other);
  OpEvidence Of(const std::string& op) const;
  OpEvidence Total() const;

  int64_t cases = 0;
  std::map<std::string, OpEvidence> ops;
};

// What a conclusive result needs: valid calls for drawn cases, but any check for saved cases or
// when the user asked for invalid calls.
enum class RequiredChecks : uint8_t { kValidCalls, kAnyCheck };

// The reasons why one suite or replay is inconclusive.
std::vector<std::string> InconclusiveCaseReasons(const Evidence& evidence, RequiredChecks needs);
// The same for everything that ran on one target. `named` are the ops that the user asked for.
std::vector<std::string> InconclusiveOpReasons(const Evidence& evidence,
                                               std::span<const std::string> named,
                                               RequiredChecks needs);

Json ToJson(const Evidence& evidence);
Evidence ReadEvidence(const Field& field);

}  // namespace tilefuzz
