#include "properties/verdict_json.h"

#include <nlohmann/json.hpp>

#include "core/limits.h"

namespace tilefuzz {

Json FailedVerdictToJson(const Verdict& verdict) {
  return {{"property", NameOf(*verdict.property)},
          {"step", verdict.step},
          {"stage", verdict.stage},
          {"message", verdict.message},
          {"detail", verdict.detail},
          {"programs", verdict.activity.programs}};
}

Verdict ReadFailedVerdict(const Field& field) {
  return {.outcome = Outcome::kFail,
          .property = field["property"].Enum<Property>(),
          .step = static_cast<int>(field["step"].Integer(0, kMaxSteps - 1)),
          .stage = field["stage"].String(),
          .message = field["message"].String(),
          .detail = field["detail"].String(),
          .activity = {.programs = field["programs"].Strings()}};
}

}  // namespace tilefuzz
