#include "ops/spec/write_case.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ops/described/add_descriptions.h"

namespace tilefuzz {
namespace {

Json ExpectationToJson(const Expectation& expect) {
  Json json = Json::object();
  if (expect.outcome) json["outcome"] = NameOf(*expect.outcome);
  if (expect.shape) json["shape"] = ToJson(expect.shape->dims());
  if (expect.padded_shape) json["padded_shape"] = ToJson(expect.padded_shape->dims());
  return json;
}

bool FitsFormat1(const Case& c) {
  const auto is_spiked = [](const Input& x) { return x.data.kind == DataKind::kSpiked; };
  const auto is_new = [](const Step& step) {
    return !FindOp(step.op)->built_in || step.args.HasConfig() || step.preallocated ||
           (step.memory && step.memory->open_shards());
  };
  return !c.stale_memory && std::ranges::none_of(c.tensors, is_spiked) &&
         std::ranges::none_of(c.steps, is_new) && CurrentChipName(c.chip, 1) == c.chip;
}

}  // namespace

Json ToJson(const Case& c) {
  Json descriptions = DescriptionsUsedBy(c);
  Json json = {{"format", FitsFormat1(c) ? 1 : kCaseFormat}};
  if (!c.name.empty()) json["name"] = c.name;
  if (!c.source.empty()) json["source"] = c.source;
  json["chip"] = c.chip;
  json["tensors"] = Json::object();
  for (const Input& tensor : c.tensors) json["tensors"][tensor.name] = ToJson(tensor);
  for (const Step& step : c.steps) json["steps"].push_back(ToJson(step));
  json["shapes_only"] = c.shapes_only;
  if (c.stale_memory) json["stale_memory"] = NumberToJson(*c.stale_memory);
  if (Json expect = ExpectationToJson(c.expect); !expect.empty())
    json["expect"] = std::move(expect);
  if (!descriptions.empty()) json["descriptions"] = std::move(descriptions);
  if (!c.notes.empty()) json.update(Json::parse(c.notes));
  if (json.contains("call")) json["format"] = kCaseFormat;
  return json;
}

}  // namespace tilefuzz
