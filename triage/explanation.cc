#include "triage/explanation.h"

#include <nlohmann/json.hpp>

#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {

Json ToJson(const Explanation& explanation) {
  const Explanation::Evidence& evidence = explanation.evidence;
  Json json = {{"condition", explanation.condition},
               {"approximate", explanation.approximate},
               {"inside", {{"cases", evidence.inside}, {"failed", evidence.inside_failed}}},
               {"outside", {{"cases", evidence.outside}, {"passed", evidence.outside_passed}}},
               {"range", evidence.range},
               {"experiments", explanation.experiments},
               {"branches", Json::array()}};
  for (const Explanation::Branch& branch : explanation.branches) {
    json["branches"].push_back({{"condition", branch.condition}, {"case", ToJson(branch.shrunk)}});
  }
  json["workaround"] = explanation.workaround;
  json["nearest_pass"] = explanation.nearest_pass ? ToJson(*explanation.nearest_pass) : Json();
  return json;
}

Explanation ReadExplanation(const Field& field) {
  Explanation explanation = {
      .condition = field["condition"].String(),
      .evidence = {field["inside"]["cases"].Count(), field["inside"]["failed"].Count(),
                   field["outside"]["cases"].Count(), field["outside"]["passed"].Count(),
                   field["range"].String()},
      .experiments = field["experiments"].Count(),
      .approximate = field["approximate"].Bool(),
      .workaround = field["workaround"].String()};
  for (const Field& branch : field["branches"].Items()) {
    explanation.branches.push_back({branch["condition"].String(), ReadCase(branch["case"])});
  }
  if (field["nearest_pass"].present()) explanation.nearest_pass = ReadCase(field["nearest_pass"]);
  return explanation;
}

std::string DescribeEvidence(const Explanation& explanation) {
  const Explanation::Evidence& evidence = explanation.evidence;
  const bool all_agree =
      evidence.inside_failed == evidence.inside && evidence.outside_passed == evidence.outside;
  const std::string doubt =
      Cat("The rule is only approximate",
          all_agree ? ": an earlier case went against it, or too few were tried" : "", ". ");
  return Cat(explanation.approximate ? doubt : "", "Of fresh cases, ", evidence.inside_failed,
             " of ", evidence.inside, " inside it failed, and ", evidence.outside_passed, " of ",
             evidence.outside, " outside it passed",
             evidence.range.empty() ? "" : Cat(", over ", evidence.range), ".");
}

}  // namespace tilefuzz
