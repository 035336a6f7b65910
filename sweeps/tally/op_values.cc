#include "sweeps/tally/op_values.h"

#include <nlohmann/json.hpp>

#include "core/count.h"

namespace tilefuzz {
namespace {

void AddCounts(OpValues& op, int64_t passed, int64_t elements, int64_t undetermined) {
  AddTo(op.passed, passed);
  AddTo(op.elements, elements);
  AddTo(op.undetermined, undetermined);
  if (op.passed > 0) op.stops = {};
}

}  // namespace

void AddCase(ValuesByOp& ops, int64_t index, const Case& c, const Verdict& verdict) {
  const auto stop = [&](int step, auto... why) {
    OpValues& op = ops[c.steps[step].op];
    if (op.passed == 0) op.stops.Add({1, index, Cat(why...)});
  };
  const bool ended_early = verdict.outcome != Outcome::kPass;
  for (const auto& [step, elements, undetermined] : verdict.compared) {
    const bool held = !ended_early || step != verdict.step;
    const bool judged = undetermined < elements;
    AddCounts(ops[c.steps[step].op], held && judged ? 1 : 0, elements, undetermined);
    if (held && !judged) stop(step, "no element could be judged");
  }
  const bool rightly_refused =
      verdict.outcome == Outcome::kRefused && verdict.checked.Has(Property::kRefusesInvalid);
  if (ended_early && !rightly_refused) {
    stop(verdict.step, verdict.outcome, ": ", std::string_view(verdict.message));
  }
}

void Merge(ValuesByOp& ops, const ValuesByOp& more) {
  for (const auto& [name, other] : more) {
    OpValues& op = ops[name];
    op.stops.Merge(other.stops);
    AddCounts(op, other.passed, other.elements, other.undetermined);
  }
}

Json ToJson(const ValuesByOp& ops) {
  Json json = Json::object();
  for (const auto& [name, op] : ops) {
    Json& entry = json[name] = {
        {"passed", op.passed}, {"elements", op.elements}, {"undetermined", op.undetermined}};
    if (op.passed == 0) entry["stopped_by"] = ToJson(op.stops);
  }
  return json;
}

ValuesByOp ReadValuesByOp(const Field& field) {
  ValuesByOp ops;
  for (const auto& [name, entry] : field.Members()) {
    OpValues& op = ops[name];
    if (entry.Has("stopped_by")) op.stops = ReadMessageCounts(entry["stopped_by"]);
    AddCounts(op, entry["passed"].Count(), entry["elements"].Count(),
              entry["undetermined"].Count());
  }
  return ops;
}

}  // namespace tilefuzz
