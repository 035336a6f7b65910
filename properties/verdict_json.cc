#include "properties/verdict_json.h"

#include <nlohmann/json.hpp>

#include "core/case/limits.h"

namespace tilefuzz {

Json FailedVerdictToJson(const Verdict& verdict) {
  Json json = {{"property", NameOf(*verdict.property)},
               {"step", verdict.step},
               {"stage", verdict.stage},
               {"message", verdict.message},
               {"detail", verdict.detail},
               {"programs", verdict.activity.programs}};
  if (verdict.wrong) json["wrong"] = ToJson(*verdict.wrong);
  return json;
}

Verdict ReadFailedVerdict(const Field& field) {
  const Field wrong = field["wrong"];
  return {.outcome = Outcome::kFail,
          .property = field["property"].Enum<Property>(),
          .step = static_cast<int>(field["step"].Integer(0, kMaxSteps - 1)),
          .stage = field["stage"].String(),
          .message = field["message"].String(),
          .detail = field["detail"].String(),
          .wrong = wrong.present() ? std::optional(ReadWrongMap(wrong)) : std::nullopt,
          .activity = {.programs = field["programs"].Strings()}};
}

}  // namespace tilefuzz
