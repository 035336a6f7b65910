// Prints corpus/case.schema.json from the op specs, enums and limits. A test checks that the file
// is current.
#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "core/case/limits.h"
#include "core/tensor/chip.h"
#include "ops/spec/op_spec.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

// case_schema.json.in, in which FixedPart fills in each @name.
constexpr const char* kTemplate = {
#include "case_schema.inc"
};

Json Ref(std::string_view definition) { return {{"$ref", Cat("#/$defs/", definition)}}; }
Json Either(const Json& a, const Json& b) { return {{"anyOf", Json::array({a, b})}}; }
Json ArrayOf(const Json& item, int least, int most) {
  return {{"type", "array"}, {"items", item}, {"minItems", least}, {"maxItems", most}};
}

Json FixedPart() {
  std::vector<std::string_view> chips;
  for (const Chip& chip : BuiltInChips()) chips.push_back(chip.name);
  Json outcomes = EnumNames(Outcome());
  outcomes.erase(outcomes.begin() + 3, outcomes.end());  // No case may expect `fail` or `error`.
  std::vector<std::pair<std::string, std::string>> values = {
      {"@object",
       R"("type": "object", "$ref": "#/$defs/free_keys", "unevaluatedProperties": false)"},
      {"@format", Cat(kCaseFormat)},
      {"@max_dim", Cat(kMaxDim)},
      {"@max_rank", Cat(kMaxRank)},
      {"@max_seed", Cat(kSeedLimit - 1)},
      {"@max_steps", Cat(kMaxSteps)},
      {"@chips", Join(chips, "|")},
      {"@ops", ToJsonLine(OpNames())},
      {"@outcomes", ToJsonLine(outcomes)},
      {"@dtypes", ToJsonLine(EnumNames(DType()))},
      {"@layouts", ToJsonLine(EnumNames(Layout()))},
      {"@buffers", ToJsonLine(EnumNames(Buffer()))},
      {"@strategies", ToJsonLine(EnumNames(Strategy()))},
      {"@orientations", ToJsonLine(EnumNames(Orientation()))},
      {"@shard_from", ToJsonLine(EnumNames(ShardFrom()))},
      {"@data_kinds", ToJsonLine(EnumNames(DataKind()))}};
  for (const char* definition : {"name", "number", "shape", "dtype", "rectangle", "memory", "data",
                                 "tensor", "step", "request"}) {
    values.emplace_back(Cat("@", definition), ToJsonLine(Ref(definition)));
  }
  return Json::parse(absl::StrReplaceAll(kTemplate, values));  // The longest match wins.
}

// Mirrors ReadArg in ops/spec/read_case.cc.
Json ArgSchema(const ArgSpec& arg) {
  Json integer = Ref("integer");
  Json list = ArrayOf(integer, arg.length, arg.length > 0 ? arg.length : kMaxRank);
  switch (arg.kind) {
    case ArgKind::kBool:
      return {{"type", "boolean"}};
    case ArgKind::kInt:
    case ArgKind::kAxis:
    case ArgKind::kNewAxis:
      return integer;
    case ArgKind::kNumber:
      return Ref("number");
    case ArgKind::kWord:
      return {{"enum", arg.words}};
    case ArgKind::kList:
      return arg.length > 0 ? Either(integer, list) : list;
    case ArgKind::kAxes:
      return arg.length == 0 ? Either(integer, list) : list;
    case ArgKind::kPerAxis:
      return list;
    case ArgKind::kPairsPerAxis:
      break;
  }
  return ArrayOf(ArrayOf(integer, 2, 2), 0, kMaxRank);
}

// What a step of this op must satisfy.
Json StepSchema(const OpSpec& op) {
  const size_t required = std::ranges::count(op.inputs, false, &InputSpec::optional);
  Json inputs = {{"minItems", required},
                 {"maxItems", op.variadic ? kMaxInputsOfStep : op.inputs.size()},
                 {"prefixItems", Json(required, Ref("name"))}};
  if (op.variadic) inputs["items"] = Ref("name");
  Json args = Ref("free_keys");
  args["unevaluatedProperties"] = Ref("config");
  for (const ArgSpec& arg : op.args) {
    if (!ConfigKeywordOf(arg.name).empty()) continue;
    args["properties"][arg.name] =
        arg.fallback ? Either(ArgSchema(arg), {{"type", "null"}}) : ArgSchema(arg);
    if (!arg.fallback) args["required"].push_back(arg.name);
  }
  Json step = {{"properties", {{"inputs", inputs}, {"args", args}}}};
  if (args.contains("required")) step["required"].push_back("args");
  if (op.into.empty()) step["properties"]["preallocated"] = false;
  if (op.needs_dtype) step["required"].push_back("dtype");
  if (op.needs_memory) step["required"].push_back("memory");
  return step;
}

// Ops with the same inputs and arguments share one if/then rule.
Json CaseSchema() {
  Json schema = FixedPart();
  Json& rules = schema["$defs"]["step"]["allOf"] = Json::array();
  for (const OpSpec& op : BuiltInOps()) {
    const Json step = StepSchema(op);
    auto rule = std::find_if(rules.begin(), rules.end(),
                             [&](const Json& other) { return other["then"] == step; });
    if (rule == rules.end()) rule = rules.insert(rule, Json({{"if", nullptr}, {"then", step}}));
    (*rule)["if"]["properties"]["op"]["enum"].push_back(op.name);
  }
  return schema;
}

}  // namespace
}  // namespace tilefuzz

int main() { std::cout << tilefuzz::ToJsonDocument(tilefuzz::CaseSchema()); }
