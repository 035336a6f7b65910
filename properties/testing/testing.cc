#include "properties/testing/testing.h"

#include <stdexcept>

#include "ops/spec/read_case.h"
#include "properties/check.h"
#include "targets/model/model_target.h"

namespace tilefuzz {

Case CaseOf(std::string_view tensors, std::string_view steps) {
  return ParseCase(Cat(R"({"format": 1, "tensors": {)", tensors, R"(}, "steps": [)", steps, "]}"))
      .value();
}

Verdict CheckOnModel(const Case& c, const std::vector<std::string>& faults) {
  const Chip chip = LoadChip(c.chip).value();
  return Check(c, *MakeModelTarget(Faults::FromNames(faults).value()), {.chip = &chip});
}

HostTensor OutputOnModel(const Case& c) {
  const Chip chip = LoadChip(c.chip).value();
  HostTensor output;
  const auto keep = [&](const std::string&, DType, const HostTensor& values) { output = values; };
  const Verdict verdict = Check(c, *MakeModelTarget(), {.chip = &chip, .observe = keep});
  if (verdict.outcome != Outcome::kPass) {
    throw std::runtime_error(Cat(verdict.outcome, ": ", verdict.FullMessage()));
  }
  return output;
}

}  // namespace tilefuzz
