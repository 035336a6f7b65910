#include "reports/export/found_notes.h"

#include <nlohmann/json.hpp>

#include "core/json.h"
#include "triage/explanation.h"

namespace tilefuzz {
namespace {

std::string AsText(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : ToJsonLine(value);
}

}  // namespace

Found ReadFound(const Case& c) {
  if (c.notes.empty()) return {};
  Json found = Json::parse(c.notes)["found"];
  if (!found.is_object()) return {};
  std::vector<std::string> faults;
  for (const Json& fault : found["faults"]) faults.push_back(AsText(fault));
  // Earlier releases saved rules that were long, or did not hold.
  if (AsText(found["evidence"]).starts_with("The rule is only approximate") ||
      ConditionsInText(AsText(found["rule"])) > kMostConditions) {
    found.erase("rule");
    found.erase("evidence");
  }
  return {.target = AsText(found["target"]),
          .version = AsText(found["version"]),
          .property = FromName<Property>(AsText(found["property"])),
          .message = AsText(found["message"]),
          .seed = AsText(found["seed"]),
          .faults = faults,
          .rule = AsText(found["rule"]),
          .evidence = AsText(found["evidence"]),
          .workaround = AsText(found["workaround"]),
          .in_upload = found["in_upload"] == true,
          .at_real_size = AsText(found["at_real_size"]),
          .earlier_releases = AsText(found["earlier_releases"]),
          .unstable = AsText(found["unstable"])};
}

}  // namespace tilefuzz
