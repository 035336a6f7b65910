#include "properties/testing/power.h"

#include "core/tensor/precision_json.h"
#include "generators/generator.h"
#include "properties/check.h"
#include "targets/model/model_target.h"

namespace tilefuzz {

absl::StatusOr<Power> MeasurePower(const OpSpec& op, const SpoilerSettings& settings) {
  ASSIGN_OR_RETURN(const Expression where, ParseCondition(settings.where));
  ASSIGN_OR_RETURN(const Generator generator,
                   Generator::Make({.ops = {std::string(op.name)},
                                    .where = where,
                                    .special_values = settings.precision.special_values,
                                    .coarse_sums = HasCoarseSums(settings.precision),
                                    .mix = MixesFor(where).front()}));
  const std::unique_ptr<Target> model = MakeModelTarget();
  Power power;
  CheckOptions options = {.properties = {}};
  options.properties.Add(Property::kValues);
  for (int index = 0; index < settings.cases; ++index) {
    ASSIGN_OR_RETURN(const Case c, generator.Generate(settings.seed, index));
    Draw draw(~settings.seed, index, /*attempt=*/0);
    options.observe_values = [&](const StepValues& right) {
      SpoilEachWay(right, settings.precision, draw, power);
    };
    Check(c, *model, options);
  }
  return power;
}

std::vector<std::string> LengthConditions(const OpSpec& op) {
  if (!op.sums) return {"elements > 0"};
  std::vector<std::string> conditions;
  int64_t shorter = 0;
  for (const int64_t length : {32, 256, 1024, 4096, 16384}) {
    conditions.push_back(Cat("sum_length > ", shorter, " && sum_length <= ", length));
    shorter = length;
  }
  return conditions;
}

std::string DTypeCondition(const OpSpec& op, const std::string& dtypes) {
  std::vector<std::string> clauses;
  for (const std::string_view tensor : {"", "in1.", "in2.", "out."}) {
    if (tensor.empty() && op.input(0).dtypes == DTypes::kIndices) continue;
    const std::string has_one = Cat(tensor, "dtype in [", dtypes, "]");
    clauses.push_back(tensor.empty() ? has_one : Cat("(!has(", tensor, "dtype) || ", has_one, ")"));
  }
  return Join(clauses, " && ");
}

std::vector<std::pair<std::string, Precision>> BuiltInPrecisions() {
  return {{"model", Precision()}, {"python", DefaultPythonPrecision()}, {"ttnn", TtnnPrecision()}};
}

}  // namespace tilefuzz
