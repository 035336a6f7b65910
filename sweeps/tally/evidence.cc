#include "sweeps/tally/evidence.h"

#include <array>
#include <nlohmann/json.hpp>

#include "core/count.h"
#include "ops/spec/op_patterns.h"
#include "properties/harm.h"

namespace tilefuzz {
namespace {

// More errors than this leave too much of what was drawn unchecked.
constexpr int64_t kMaxErrorPercent = 10;

constexpr std::array<std::pair<const char*, int64_t OpEvidence::*>, 8> kCounts = {
    {{"calls", &OpEvidence::calls},
     {"valid", &OpEvidence::valid},
     {"other", &OpEvidence::other},
     {"errors", &OpEvidence::errors},
     {"judged", &OpEvidence::judged},
     {"unjudged", &OpEvidence::unjudged},
     {"offered", &OpEvidence::offered},
     {"accepted", &OpEvidence::accepted}}};

void AddCounts(OpEvidence& total, const OpEvidence& more) {
  for (const auto& [key, count] : kCounts) AddTo(total.*count, more.*count);
}

// Counts the step at which the case ended.
void AddLastCall(const Case& c, const Chip& chip, const Verdict& verdict, Evidence::Origin origin,
                 OpEvidence& op) {
  if (verdict.outcome == Outcome::kError) {
    op.errors += origin.is_known ? 0 : 1;
  } else if (verdict.outcome == Outcome::kPass) {
    op.valid += verdict.output && verdict.checked_an_op() ? 1 : 0;
  } else if (!EndedOnValidCall(c, chip, verdict)) {
    op.other += verdict.checked_an_op() || (origin.is_saved && !verdict.beyond_target) ? 1 : 0;
  } else if (verdict.failed() && verdict.stage != "upload" && verdict.stage != "begin_case") {
    ++op.valid;
  } else if (origin.is_saved && !verdict.beyond_target) {
    const bool unexpected_out_of_memory =
        verdict.outcome == Outcome::kOutOfMemory && verdict.outcome != c.expect.outcome;
    op.other += unexpected_out_of_memory ? 0 : 1;
  }
}

bool HasChecks(const OpEvidence& op, RequiredChecks needs) {
  return op.valid > 0 || (needs == RequiredChecks::kAnyCheck && op.other > 0);
}

bool HasOnlyUnjudgedValues(const OpEvidence& op) { return op.unjudged > 0 && op.judged == 0; }

std::string WhyUnchecked(const OpEvidence& op, RequiredChecks needs) {
  if (op.calls == 0) return "was never reached";
  if (!HasChecks(op, needs)) return "had no valid call checked";
  return HasOnlyUnjudgedValues(op) ? "had no element that could be judged" : "";
}

}  // namespace

void Evidence::Add(const Case& c, const Chip& chip, const Verdict& verdict, Origin origin) {
  ++cases;
  for (int step = 0; step <= verdict.step; ++step) {
    OpEvidence& op = ops[c.steps[step].op];
    ++op.calls;
    const bool has_output = step < verdict.step || verdict.output.has_value();
    if (step < verdict.step || verdict.outcome == Outcome::kPass ||
        EndedOnValidCall(c, chip, verdict)) {
      ++op.offered;
      op.accepted += has_output ? 1 : 0;
    }
    if (step == verdict.step) {
      AddLastCall(c, chip, verdict, origin, op);
    } else if (!verdict.checked.empty()) {
      ++op.valid;
    }
  }
  for (const ComparedOutput& output : verdict.compared) {
    OpEvidence& op = ops[c.steps[output.step].op];
    ++(output.undetermined < output.elements ? op.judged : op.unjudged);
  }
}

void Evidence::Merge(const Evidence& other) {
  AddTo(cases, other.cases);
  for (const auto& [name, op] : other.ops) AddCounts(ops[name], op);
}

OpEvidence Evidence::Of(const std::string& op) const {
  return ops.contains(op) ? ops.at(op) : OpEvidence();
}

OpEvidence Evidence::Total() const {
  OpEvidence total;
  for (const auto& [name, op] : ops) AddCounts(total, op);
  return total;
}

std::vector<std::string> InconclusiveCaseReasons(const Evidence& evidence, RequiredChecks needs) {
  const OpEvidence total = evidence.Total();
  std::vector<std::string> reasons;
  if (!HasChecks(total, needs)) {
    reasons.push_back(
        Cat("no case was checked", evidence.cases == 0 ? ", as none was run" : " on a valid call"));
  } else if (HasOnlyUnjudgedValues(total)) {
    reasons.emplace_back(
        "no value was checked: of the cases that passed, not one element could be judged");
  }
  if (100 * total.errors > kMaxErrorPercent * evidence.cases) {
    reasons.push_back(Cat(WithCommas(total.errors), " of ", WithCommas(evidence.cases),
                          " cases ended in error, which is over ", kMaxErrorPercent, "%"));
  }
  return reasons;
}

std::vector<std::string> InconclusiveOpReasons(const Evidence& evidence,
                                               std::span<const std::string> named,
                                               RequiredChecks needs) {
  std::vector<std::string> reasons;
  for (const auto& [name, op] : evidence.ops) {
    if (op.errors == 0 || op.valid > 0) continue;
    reasons.push_back(
        Cat(name, " was never checked: ", WithCommas(op.errors), " of its calls ended in error"));
  }
  for (const std::string& name : named) {
    OpEvidence op = evidence.Of(name);
    for (const auto& [other, counts] : evidence.ops) {
      if (FindOp(name) == nullptr && AnySelects({&name, 1}, other)) AddCounts(op, counts);
    }
    const std::string why = op.errors > 0 && op.valid == 0 ? "" : WhyUnchecked(op, needs);
    if (!why.empty()) reasons.push_back(Cat(name, " was asked for, and ", why));
  }
  return reasons;
}

Json ToJson(const Evidence& evidence) {
  Json json = {{"cases", evidence.cases}, {"ops", Json::object()}};
  for (const auto& [name, op] : evidence.ops) {
    for (const auto& [key, count] : kCounts) json["ops"][name][key] = op.*count;
  }
  return json;
}

Evidence ReadEvidence(const Field& field) {
  Evidence evidence = {.cases = field["cases"].Count()};
  for (const auto& [name, op] : field["ops"].Members()) {
    for (const auto& [key, count] : kCounts)
      evidence.ops[name].*count = op.Has(key) ? op[key].Count() : 0;
  }
  return evidence;
}

}  // namespace tilefuzz
