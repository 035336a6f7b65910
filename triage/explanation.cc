#include "triage/explanation.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

std::string DescribeTests(const Explanation::Evidence& evidence) {
  std::string text =
      Cat("Of fresh cases, ", evidence.inside_failed, " of ", evidence.inside, " inside it failed");
  if (evidence.inside_hidden > 0)
    text += Cat(" (", evidence.inside_hidden, " more failed in other ways)");
  if (evidence.outside > 0)
    text += Cat(", and ", evidence.outside_passed, " of ", evidence.outside, " outside it passed");
  text += evidence.range.empty() ? "." : Cat(", over ", evidence.range, ".");
  if (evidence.missed == 0) return text;
  return Cat(text, " A call outside it may fail too: ", evidence.missed, " did.");
}

std::string DescribeChanges(const Explanation& explanation) {
  std::string text = "No short rule was confirmed.";
  if (!explanation.cures.empty())
    text += Cat(" Each of these cures the smallest case: ", Join(explanation.cures, "; "), ".");
  if (!explanation.irrelevant.empty())
    text +=
        Cat(" It still fails with every other value tried of: ", Join(explanation.irrelevant), ".");
  return text;
}

}  // namespace

Json ToJson(const Explanation& explanation) {
  const Explanation::Evidence& evidence = explanation.evidence;
  Json json = {{"condition", explanation.condition},
               {"approximate", explanation.approximate},
               {"inside",
                {{"cases", evidence.inside},
                 {"failed", evidence.inside_failed},
                 {"hidden", evidence.inside_hidden}}},
               {"outside", {{"cases", evidence.outside}, {"passed", evidence.outside_passed}}},
               {"missed", evidence.missed},
               {"range", evidence.range},
               {"cures", explanation.cures},
               {"irrelevant", explanation.irrelevant},
               {"on_mock_device", explanation.on_mock_device},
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
  if (field.Has("cures")) {
    explanation.evidence.inside_hidden = field["inside"]["hidden"].Count();
    explanation.evidence.missed = field["missed"].Count();
    explanation.cures = field["cures"].Strings();
    explanation.irrelevant = field["irrelevant"].Strings();
    explanation.on_mock_device = field["on_mock_device"].Bool();
  } else if (explanation.approximate || ConditionsInText(explanation.condition) > kMostConditions) {
    return {.experiments = explanation.experiments,
            .nearest_pass = std::move(explanation.nearest_pass),
            .workaround = std::move(explanation.workaround)};
  }
  return explanation;
}

int ConditionsInText(std::string_view rule) {
  return static_cast<int>(std::ranges::count(rule, '&') + std::ranges::count(rule, '|')) / 2;
}

std::string DescribeEvidence(const Explanation& explanation) {
  std::string text =
      explanation.has_rule() ? DescribeTests(explanation.evidence) : DescribeChanges(explanation);
  return explanation.on_mock_device ? Cat(text, " These cases ran on the mock device.") : text;
}

}  // namespace tilefuzz
