#include "properties/harm.h"

#include <algorithm>

#include "generators/edits/case_checks.h"

namespace tilefuzz {

Harm HarmOf(Property broken) {
  switch (broken) {
    case Property::kNoCrash:
    case Property::kTerminates:
      return Harm::kCrashOrHang;
    case Property::kFits:
    case Property::kAcceptsValid:
      return Harm::kValidCallRefused;
    case Property::kSpec:
      return Harm::kRequestIgnored;
    case Property::kRefusesInvalid:
      return Harm::kOnInvalidOrEmptyInput;
    default:
      return Harm::kWrongResult;
  }
}

Harm HarmOf(const Case& c, const Chip& chip, const Verdict& failed) {
  const auto is_empty = [](const Input& tensor) { return tensor.spec.shape.elements() == 0; };
  const bool is_ordinary =
      EndedOnValidCall(c, chip, failed) && std::ranges::none_of(c.tensors, is_empty);
  return is_ordinary ? HarmOf(*failed.property) : Harm::kOnInvalidOrEmptyInput;
}

bool IsNewHarm(Property before, Property now) {
  return now != before && HarmOf(now) <= HarmOf(before);
}

bool EndedOnValidCall(const Case& c, const Chip& chip, const Verdict& verdict) {
  if (verdict.property == Property::kRefusesInvalid) return false;
  Case start = c;
  start.steps.resize(verdict.step + 1);
  return Validity(start, chip).ok();
}

}  // namespace tilefuzz
