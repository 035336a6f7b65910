#include "reports/terminal/description_report.h"

#include <nlohmann/json.hpp>

#include "core/legible.h"
#include "ops/spec/write_case.h"
#include "reports/terminal/terminal.h"
#include "reports/wording.h"

namespace tilefuzz {

std::string ToString(const DescriptionReport& report) {
  const Catch spoiled = report.power.total();
  std::string text = Cat(report.op, ": ", report.faults.empty() ? "sound" : "NOT SOUND", "\n");
  std::string counts = Cat(Counted(report.calls, "valid call"), " drawn");
  for (const auto& [type, calls] : report.calls_by_config)
    counts += Cat(", ", calls, " with a ", type);
  if (report.elements > 0) {
    counts += Cat("; ", 100 * (report.elements - report.unjudged_elements) / report.elements,
                  "% of the elements judged; ", WithCommas(spoiled.caught), " of ",
                  WithCommas(spoiled.spoiled), " spoiled outputs fail");
  }
  text += Indented(counts);
  for (const DescriptionFault& fault : report.faults) {
    text += Cat("\n", Indented(Cat(fault.example ? ToString(*fault.example) : "", fault.what)));
  }
  return Legible(text);
}

Json ToJson(const DescriptionReport& report) {
  Json json = {{"op", report.op},
               {"sound", report.faults.empty()},
               {"calls", report.calls},
               {"elements", report.elements},
               {"unjudged_elements", report.unjudged_elements},
               {"spoiled", report.power.total().spoiled},
               {"caught", report.power.total().caught},
               {"configs", Json::object()},
               {"faults", Json::array()}};
  for (const auto& [type, calls] : report.calls_by_config) json["configs"][type] = calls;
  for (const auto& [what, example] : report.faults) {
    json["faults"].push_back({{"message", what}, {"case", example ? ToJson(*example) : Json()}});
  }
  return json;
}

}  // namespace tilefuzz
