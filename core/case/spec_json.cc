#include "core/case/spec_json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/case/limits.h"

namespace tilefuzz {
namespace {

constexpr int kMaxCoreCoordinate = 1023;
constexpr int kMaxRectangles = 4096;

CoreRange ReadCoreRange(const Field& field) {
  const std::vector<Field> corners = field.Items(4, 4);
  const auto at = [&](int i) {
    return static_cast<int>(corners[i].Integer(0, kMaxCoreCoordinate));
  };
  const CoreRange range = {at(0), at(1), at(2), at(3)};
  if (range.x1 < range.x0 || range.y1 < range.y0) {
    field.Fail(
        Cat(ToJsonLine(field.json()), " ends before it starts; a rectangle is [x0, y0, x1, y1]"));
  }
  return range;
}

double ReadFinite(const Field& field, double absent) {
  const double value = field.present() ? field.Number() : absent;
  if (!std::isfinite(value)) field.Fail("must be finite; kind \"special\" mixes in inf and NaN");
  return value;
}

void ReadRange(const Field& field, Data& data) {
  data.low = ReadFinite(field["low"], data.low);
  data.high = ReadFinite(field["high"], data.high);
  if (data.high < data.low) field["high"].Fail(Cat(data.high, " is below low, ", data.low));
}

Json DataToJson(const Data& data) {
  Json json = {{"kind", NameOf(data.kind)}};
  const bool is_spiked = data.kind == DataKind::kSpiked;
  if (data.kind == DataKind::kUniform || is_spiked) {
    json["low"] = NumberToJson(data.low);
    json["high"] = NumberToJson(data.high);
    if (data.whole) json["whole"] = true;
  }
  if (data.kind == DataKind::kConstant) json["value"] = NumberToJson(data.value);
  if (data.kind == DataKind::kValues || is_spiked) {
    Json& values = json["values"] = Json::array();
    for (const double value : data.values) values.push_back(NumberToJson(value));
  }
  if (is_spiked) {
    json["dim"] = ToJson(data.dims);
    json["count"] = data.count;
  }
  if (data.seeded()) json["seed"] = data.seed;
  return json;
}

}  // namespace

Dims ReadSizes(const Field& field) {
  Dims dims;
  for (const Field& dim : field.Items(0, kMaxRank)) dims.push_back(dim.Integer(0, kMaxDim));
  return dims;
}

Shape ReadShape(const Field& field) {
  const Shape shape(ReadSizes(field));
  if (const absl::Status status = CheckShapeLimits(shape); !status.ok()) {
    field.Fail(MessageOf(status));
  }
  return shape;
}

MemoryConfig ReadMemoryConfig(const Field& field) {
  field.AllowKeys({"buffer", "strategy", "grid", "shard_shape", "shard_from", "orientation"});
  MemoryConfig memory;
  if (field.Has("buffer")) memory.buffer = field["buffer"].Enum<Buffer>();
  if (field.Has("strategy")) memory.strategy = field["strategy"].Enum<Strategy>();
  const Orientation orientation =
      field.Has("orientation") ? field["orientation"].Enum<Orientation>() : memory.orientation;
  if (!memory.sharded()) {
    for (const char* key : {"grid", "shard_shape", "shard_from"}) {
      if (field.Has(key)) field[key].Fail("needs a strategy: height, width, block or nd");
    }
    return memory;
  }
  memory.orientation = orientation;
  for (const Field& range : field["grid"].Items(1, kMaxRectangles)) {
    memory.grid.push_back(ReadCoreRange(range));
  }
  if (field.Has("shard_shape") == field.Has("shard_from")) {
    field.Fail("a sharded memory needs one of shard_shape and shard_from, and not both");
  }
  if (field.Has("shard_from")) {
    memory.shard_from = field["shard_from"].Enum<ShardFrom>();
  } else {
    memory.shard_shape = ReadShape(field["shard_shape"]).dims();
  }
  return memory;
}

MemoryConfig ReadRequestedMemory(const Field& field) {
  const auto has = [&](const char* key) { return field.Has(key); };
  if (!has("strategy") || std::ranges::any_of(std::array{"grid", "shard_shape", "shard_from"}, has))
    return ReadMemoryConfig(field);
  const auto strategy = field["strategy"].Enum<Strategy>();
  if (strategy == Strategy::kInterleaved || strategy == Strategy::kNd)
    return ReadMemoryConfig(field);
  field.AllowKeys({"buffer", "strategy", "grid", "shard_shape", "shard_from", "orientation"});
  if (has("orientation")) field["orientation"].Fail("needs a grid, or else the op chooses it");
  return {has("buffer") ? field["buffer"].Enum<Buffer>() : Buffer::kDram, strategy};
}

Data ReadData(const Field& field, std::string_view tensor_name) {
  Data data = {.kind = field["kind"].Enum<DataKind>()};
  data.seed =
      field.Has("seed") ? field["seed"].Integer(0, kSeedLimit - 1) : SeedFromName(tensor_name);
  switch (data.kind) {
    case DataKind::kUniform:
      field.AllowKeys({"kind", "seed", "low", "high", "whole"});
      ReadRange(field, data);
      data.whole = field.Has("whole") && field["whole"].Bool();
      break;
    case DataKind::kSpiked:
      field.AllowKeys({"kind", "seed", "low", "high", "values", "dim", "count"});
      ReadRange(field, data);
      for (const Field& value : field["values"].Items(1)) data.values.push_back(value.Number());
      for (const Field& dim : field["dim"].Items(0, kMaxRank)) {
        data.dims.push_back(dim.Integer(-kMaxRank, kMaxRank - 1));
      }
      data.count = field["count"].Count();
      break;
    case DataKind::kConstant:
      field.AllowKeys({"kind", "seed", "value"});
      data.value = field["value"].Number();
      break;
    case DataKind::kValues:
      field.AllowKeys({"kind", "seed", "values"});
      for (const Field& value : field["values"].Items()) data.values.push_back(value.Number());
      break;
    default:
      field.AllowKeys({"kind", "seed"});
  }
  return data;
}

Json ToJson(const Dims& dims) { return std::vector<int64_t>(dims.begin(), dims.end()); }

Json ArgToJson(const ArgValue& value) {
  return std::visit(
      []<typename T>(const T& held) -> Json {
        if constexpr (std::same_as<T, std::monostate>) {
          return nullptr;
        } else if constexpr (std::same_as<T, double>) {
          return NumberToJson(held);
        } else if constexpr (std::same_as<T, Dims>) {
          return ToJson(held);
        } else {
          return held;
        }
      },
      value);
}

Json ToJson(const MemoryConfig& memory) {
  Json json = {{"buffer", NameOf(memory.buffer)}, {"strategy", NameOf(memory.strategy)}};
  if (!memory.sharded() || memory.open_shards()) return json;
  Json& grid = json["grid"] = Json::array();
  for (const CoreRange& r : memory.grid) grid.push_back({r.x0, r.y0, r.x1, r.y1});
  if (memory.shard_from) {
    json["shard_from"] = NameOf(*memory.shard_from);
  } else {
    json["shard_shape"] = ToJson(memory.shard_shape);
  }
  json["orientation"] = NameOf(memory.orientation);
  return json;
}

Json ToJson(const TensorSpec& spec) {
  return {{"shape", ToJson(spec.shape.dims())},
          {"dtype", NameOf(spec.dtype)},
          {"layout", NameOf(spec.layout)},
          {"memory", ToJson(spec.memory)}};
}

Json ToJson(const Input& tensor) {
  Json json = ToJson(tensor.spec);
  json["padding"] = NumberToJson(tensor.padding);
  json["data"] = DataToJson(tensor.data);
  return json;
}

Json ToJson(const Step& step) {
  Json json = {{"op", step.op}, {"inputs", Json::array()}, {"args", Json::object()}};
  for (const std::string& input : step.inputs) {
    json["inputs"].push_back(input.empty() ? Json() : Json(input));
  }
  for (const auto& [name, value] : step.args.map()) {
    const std::string keyword(ConfigKeywordOf(name));
    Json& args = json["args"];
    (keyword.empty() ? args[name] : args[keyword][name.substr(keyword.size() + 1)]) =
        ArgToJson(value);
  }
  if (step.dtype) json["dtype"] = NameOf(*step.dtype);
  if (step.memory) json["memory"] = ToJson(*step.memory);
  if (step.preallocated) json["preallocated"] = NumberToJson(*step.preallocated);
  if (step.later_outputs.empty()) {
    json["output"] = step.output;
  } else {
    json["outputs"] = step.Outputs();
  }
  return json;
}

}  // namespace tilefuzz
