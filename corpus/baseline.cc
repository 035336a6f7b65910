#include "corpus/baseline.h"

#include <nlohmann/json.hpp>

#include "core/case/limits.h"
#include "ops/spec/write_case.h"
#include "properties/harm.h"
#include "properties/stable_words.h"

namespace tilefuzz {
namespace {

Json ToJson(const BaselineRecord& record) {
  const Behaviour& behaviour = record.behaviour;
  Json json = {{"outcome", NameOf(behaviour.outcome)}};
  if (behaviour.step > 0) json["step"] = behaviour.step;
  if (behaviour.property) {
    json["property"] = NameOf(*behaviour.property);
    json["message"] = behaviour.message;
  }
  if (behaviour.judged_values) json["values"] = true;
  if (const std::optional<Behaviour::Output>& output = behaviour.output) {
    json["output"] = {{"dtype", NameOf(output->dtype)},
                      {"layout", NameOf(output->layout)},
                      {"memory", ToJson(output->memory)}};
  }
  if (!record.properties.empty()) json["properties"] = record.properties;
  if (!record.target.empty()) json.update({{"target", record.target}, {"version", record.version}});
  return json;
}

BaselineRecord ReadRecord(const Field& field) {
  field.AllowKeys({"outcome", "step", "property", "message", "values", "output", "properties",
                   "target", "version"});
  BaselineRecord record = {{field["outcome"].Enum<Outcome>()},
                           field["properties"].Strings(),
                           field["target"].StringOr(""),
                           field["version"].StringOr("")};
  Behaviour& behaviour = record.behaviour;
  if (field.Has("step")) behaviour.step = static_cast<int>(field["step"].Integer(0, kMaxSteps - 1));
  if (behaviour.outcome == Outcome::kFail) behaviour.property = field["property"].Enum<Property>();
  behaviour.message = StableWords(field["message"].StringOr(""));
  behaviour.judged_values = field.Has("values") && field["values"].Bool();
  if (const Field output = field["output"]; output.present()) {
    behaviour.output = {output["dtype"].Enum<DType>(), output["layout"].Enum<Layout>(),
                        ReadMemoryConfig(output["memory"])};
  }
  return record;
}

BaselineChange ChangeToFailure(const Behaviour& before, const Behaviour& now) {
  if (!before.property || now.step < before.step) return BaselineChange::kBroke;
  if (now.step > before.step) return BaselineChange::kEndsOtherwise;
  if (now.property == before.property) {
    return now.message == before.message ? BaselineChange::kNone : BaselineChange::kEndsOtherwise;
  }
  return IsNewHarm(*before.property, *now.property) ? BaselineChange::kBroke
                                                    : BaselineChange::kEndsOtherwise;
}

BaselineChange ChangeToPass(const Behaviour& before, const Behaviour& now, bool wants_values) {
  if (before.property) {
    const bool is_about_values = *before.property >= Property::kMemorySafe;
    return is_about_values && !now.judged_values ? BaselineChange::kEndsOtherwise
                                                 : BaselineChange::kFixed;
  }
  if (before.outcome != Outcome::kPass) return BaselineChange::kNowAccepted;
  if (before.output && now.output && before.output != now.output) {
    return BaselineChange::kOutputChanged;
  }
  const bool checks_less = (before.output && !now.output) ||
                           (wants_values && before.judged_values && !now.judged_values);
  return checks_less ? BaselineChange::kNotChecked : BaselineChange::kNone;
}

}  // namespace

Behaviour BehaviourOf(const Verdict& verdict) {
  Behaviour behaviour = {verdict.outcome, verdict.step, verdict.property};
  if (verdict.failed()) behaviour.message = StableWords(verdict.message);
  if (verdict.outcome != Outcome::kPass) return behaviour;
  behaviour.judged_values = verdict.judged_values();
  if (verdict.output && verdict.output->placement) {
    const Description::Placement& placement = *verdict.output->placement;
    behaviour.output = {placement.dtype, placement.layout, placement.memory};
  }
  return behaviour;
}

std::string ToString(const Behaviour& behaviour) {
  return behaviour.property ? Cat(*behaviour.property, " broke") : Cat(behaviour.outcome);
}

std::string BaselineLine(Case c, const BaselineRecord& record) {
  c.expect = {};
  c.notes = ToJsonLine({{"baseline", ToJson(record)}});
  return ToJsonLine(ToJson(c));
}

absl::StatusOr<std::optional<BaselineRecord>> BaselineRecordOf(const Case& c) {
  if (c.notes.empty()) return std::nullopt;
  return ReadJson(c.notes, [](const Field& notes) {
    return notes.Has("baseline") ? std::optional(ReadRecord(notes["baseline"])) : std::nullopt;
  });
}

BaselineChange ChangeSince(const Behaviour& before, const Verdict& verdict, bool wants_values) {
  const Behaviour now = BehaviourOf(verdict);
  if (now.outcome == Outcome::kFail) return ChangeToFailure(before, now);
  if (now.outcome == Outcome::kPass) return ChangeToPass(before, now, wants_values);
  if (now.outcome == Outcome::kError) {
    const bool is_same = before.outcome == Outcome::kError && !verdict.target_lost;
    return is_same ? BaselineChange::kNone : BaselineChange::kNotChecked;
  }
  if (before.outcome == Outcome::kPass || now.step < before.step)
    return BaselineChange::kNowRefused;
  if (before.property && verdict.checked_an_op()) return BaselineChange::kFixed;
  return now.outcome == before.outcome ? BaselineChange::kNone : BaselineChange::kEndsOtherwise;
}

}  // namespace tilefuzz
