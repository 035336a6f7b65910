#include "library/translate.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/case/limits.h"
#include "core/json.h"
#include "targets/worker/messages.h"

namespace tilefuzz_v1 {
namespace {

using tilefuzz::Answer;
using tilefuzz::Cat;
using tilefuzz::Json;
using tilefuzz::NumberToJson;
using tilefuzz::Problem;

Shape ListOf(const tilefuzz::Dims& dims) { return {dims.begin(), dims.end()}; }

Memory MemoryOf(const tilefuzz::MemoryConfig& config) {
  Memory memory = {.buffer = Cat(config.buffer),
                   .strategy = Cat(config.strategy),
                   .shard_shape = ListOf(config.shard_shape),
                   .orientation = Cat(config.orientation)};
  for (const auto& [x0, y0, x1, y1] : config.grid) memory.grid.push_back({x0, y0, x1, y1});
  return memory;
}

std::optional<Step::Arg> ArgOf(const tilefuzz::ArgValue& value) {
  return std::visit(
      []<typename T>(const T& held) -> std::optional<Step::Arg> {
        if constexpr (std::same_as<T, std::monostate>) {
          return std::nullopt;
        } else if constexpr (std::same_as<T, tilefuzz::Dims>) {
          return ListOf(held);
        } else if constexpr (std::same_as<T, tilefuzz::Pairs>) {
          std::vector<int64_t> flat;
          for (const auto& pair : held) flat.insert(flat.end(), pair.begin(), pair.end());
          return flat;
        } else {
          return held;
        }
      },
      value);
}

Json JsonOf(const Memory& memory) {
  Json json = {{"buffer", memory.buffer},
               {"strategy", memory.strategy},
               {"orientation", memory.orientation}};
  if (!memory.grid.empty()) json["grid"] = memory.grid;
  if (!memory.shard_shape.empty() || !memory.grid.empty()) json["shard_shape"] = memory.shard_shape;
  return json;
}

Json JsonOf(const Precision& precision) {
  Json approximations = Json::object();
  for (const auto& [op, error] : precision.approximations) {
    approximations[op] = Json::array({NumberToJson(error.relative), NumberToJson(error.absolute)});
  }
  return {{"arithmetic", NumberToJson(precision.arithmetic)},
          {"product", NumberToJson(precision.product)},
          {"accumulation", NumberToJson(precision.accumulation)},
          {"float32_movement", NumberToJson(precision.float32_movement)},
          {"output_steps", precision.output_steps},
          {"special_values", precision.special_values},
          {"approximations", approximations}};
}

}  // namespace

HostTensor ToPublic(const tilefuzz::HostTensor& tensor) {
  return {ListOf(tensor.shape.dims()), {tensor.values.begin(), tensor.values.end()}};
}

Spec ToPublic(const tilefuzz::Input& tensor) {
  const tilefuzz::TensorSpec& spec = tensor.spec;
  return {.shape = ListOf(spec.shape.dims()),
          .padded_shape = ListOf(PaddedShapeOf(spec).dims()),
          .dtype = Cat(spec.dtype),
          .layout = Cat(spec.layout),
          .memory = MemoryOf(spec.memory),
          .padding = tensor.padding};
}

Step ToPublic(const tilefuzz::Step& step) {
  Step call = {step.op};
  for (const auto& [name, value] : step.args.map()) {
    if (std::optional<Step::Arg> arg = ArgOf(value)) call.args.emplace(name, *std::move(arg));
  }
  if (step.dtype) call.dtype = Cat(*step.dtype);
  if (step.memory) call.memory = MemoryOf(*step.memory);
  return call;
}

Answer<tilefuzz::TargetInfo> FromPublic(const Claims& claims) {
  Json domain = Json::object();
  for (const std::string& op : claims.ops) {
    if (!claims.domain.empty()) domain[op] = claims.domain;
  }
  Answer<tilefuzz::Greeting> greeting = tilefuzz::ReadGreeting(
      {tilefuzz::ToJsonLine({{"version", claims.version},
                             {"ops", claims.ops},
                             {"domain", domain},
                             {"precision", JsonOf(claims.precision)},
                             {"computes_values", true},
                             {"validates_placement", claims.validates_placement},
                             {"fills_padding", claims.fills_padding},
                             {"has_program_cache", claims.has_program_cache},
                             {"slow", false},
                             {"unsupported_markers", Json::array()},
                             {"hang_markers", Json::array()},
                             {"crash_markers", Json::array()}})});
  if (!greeting.ok()) return greeting.problem();
  greeting->info.name = claims.name;
  greeting->info.isolated = greeting->info.detects_hangs = greeting->info.takes_configs = false;
  greeting->info.seconds_per_case = tilefuzz::TargetInfo().seconds_per_case;
  return greeting->info;
}

Answer<tilefuzz::Description> FromPublic(const std::optional<Spec>& spec) {
  if (!spec) return tilefuzz::Description();
  const Json description = {{"shape", spec->shape},
                            {"padded_shape", spec->padded_shape},
                            {"dtype", spec->dtype},
                            {"layout", spec->layout},
                            {"memory", JsonOf(spec->memory)}};
  Answer<std::vector<tilefuzz::Description>> read =
      tilefuzz::ReadTensorReply({tilefuzz::ToJsonLine({{"description", description}})});
  if (!read.ok()) return read.problem();
  return read->front();
}

Answer<tilefuzz::PackedTensor> FromPublic(HostTensor tensor) {
  if (std::ssize(tensor.shape) <= tilefuzz::kMaxRank &&
      std::ranges::all_of(tensor.shape, [](int64_t dim) { return dim >= 0; })) {
    const tilefuzz::Shape shape((tilefuzz::Dims(tensor.shape)));
    if (CheckShapeLimits(shape).ok() && shape.elements() == std::ssize(tensor.values)) {
      return tilefuzz::PackedTensor(
          tilefuzz::HostTensor{shape, {tensor.values.begin(), tensor.values.end()}});
    }
  }
  return Problem{Problem::Kind::kNotATensor, "the tensor's values do not have its shape",
                 Cat("it has ", tensor.values.size(), " values, and the shape [",
                     tilefuzz::Join(tensor.shape), "]")};
}

}  // namespace tilefuzz_v1
