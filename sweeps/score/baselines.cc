#include "sweeps/score/baselines.h"

#include <algorithm>
#include <functional>

#include "core/tensor/sharding.h"
#include "generators/edits/case_checks.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

constexpr int64_t kBudget = 16'384;
constexpr int64_t kMostPaddedElements = 16 * kBudget;
constexpr int64_t kMostWork = 256 * kBudget;
constexpr int kHighestUniformRank = 6;
constexpr int64_t kLargestUniformDim = 256;

// Half are whole tiles, as in most of TTNN's sweeps; the rest are shapes from real networks.
const std::vector<Shape>& TypicalShapes() {
  static const std::vector<Shape> shapes = {
      {1, 1, 32, 32}, {1, 1, 64, 128}, {2, 3, 32, 64}, {2, 64, 32},     {64, 64},
      {32, 256},      {256},           {1, 7, 7, 96},  {1, 14, 14, 32}, {1, 32, 32, 3},
      {1, 12, 9, 9},  {1, 197, 64},    {2, 50, 32},    {1, 1000}};
  return shapes;
}
constexpr std::array kTypicalDTypes = {DType::kBfloat16, DType::kBfloat8B, DType::kFloat32,
                                       DType::kUint32};
constexpr int kTypicalPlacements = 5;

MemoryConfig Sharded(TensorSpec spec, Strategy strategy, const CoreRange& cores,
                     Orientation orientation) {
  spec.memory = {Buffer::kL1, strategy, {cores}, {}, orientation};
  spec.memory.shard_shape = SmallestShardShape(spec);
  return spec.memory;
}

// DRAM, L1, or height, width or block shards on the whole grid.
MemoryConfig TypicalMemory(const TensorSpec& spec, int64_t placement, const Chip& chip) {
  if (placement < 2) return {.buffer = static_cast<Buffer>(placement)};
  return Sharded(spec, static_cast<Strategy>(placement - 1), chip.BankGrid(Buffer::kL1),
                 Orientation::kRowMajor);
}

MemoryConfig UniformMemory(Draw& draw, const TensorSpec& spec, const Chip& chip) {
  const auto strategy = static_cast<Strategy>(draw.Between(0, EnumNames(Strategy()).size() - 1));
  if (strategy == Strategy::kInterleaved)
    return {.buffer = draw.Among({Buffer::kDram, Buffer::kL1})};
  const CoreRange cores = {0, 0, static_cast<int>(draw.Between(0, chip.columns - 1)),
                           static_cast<int>(draw.Between(0, chip.rows - 1))};
  return Sharded(spec, strategy, cores,
                 draw.Among({Orientation::kRowMajor, Orientation::kColMajor}));
}

Shape UniformShape(Draw& draw) {
  Dims dims = Dims::Filled(static_cast<int>(draw.Between(0, kHighestUniformRank)), 1);
  for (int i = dims.size() - 1; i >= 0; --i) {
    dims[i] = draw.Between(1, std::min(kLargestUniformDim, kBudget / dims.Product()));
  }
  return Shape(dims);
}

bool Affordable(const Shape& shape) {
  return shape.elements() <= 4 * kBudget &&
         PaddedShapeOf({shape}).elements() <= kMostPaddedElements;
}

// Nothing if the op does not take `first`. The other inputs are held like it, where `place` says.
std::optional<Case> SingleCall(Draw& draw, const OpSpec& op, const TensorSpec& first,
                               const Chip& chip,
                               const std::function<MemoryConfig(const TensorSpec&)>& place) {
  Call call = {.inputs = {first}};
  if (!DTypeFits(op.input(0).dtypes, first.dtype, first.dtype)) return std::nullopt;
  if (op.draw && !op.draw(draw, call, kBudget)) return std::nullopt;
  while (!call.inputs.back()) call.inputs.pop_back();
  Case c = {.chip = chip.name,
            .steps = {{.op = std::string(op.name), .args = call.args, .output = "y"}}};
  Step& step = c.steps[0];
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    step.inputs.push_back(call.Has(i) ? UnusedName(c) : "");
    if (!call.Has(i)) continue;
    TensorSpec spec = {call.shape(i),
                       i > 0 && op.input(0).requires_default_data ? DType::kBfloat16 : first.dtype,
                       first.layout};
    if (!Affordable(spec.shape)) return std::nullopt;
    if (op.input(i).is_parameter) spec = {spec.shape, RowMajorDType(spec.dtype), Layout::kRowMajor};
    spec.memory = op.input(i).is_parameter ? MemoryConfig{.buffer = Buffer::kHost} : place(spec);
    c.tensors.push_back({step.inputs.back(), spec});
  }
  if (op.needs_dtype) step.dtype = kAllDTypes[draw.Between(0, kAllDTypes.size() - 1)];
  if (op.needs_memory) step.memory = UniformMemory(draw, first, chip);
  if (!Validity(c, chip).ok()) return std::nullopt;
  const TracedStep traced = Trace(c)[0];
  if (!Affordable(traced.inferred->output.shape) || traced.inferred->work > kMostWork)
    return std::nullopt;
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    if (Input* tensor = c.FindTensor(step.inputs[i])) {
      tensor->data = DefaultData(op, traced.call, i);
      tensor->data.seed = draw.Between(0, kSeedLimit - 1);
    }
  }
  return c;
}

}  // namespace

Case SweepCase(uint64_t seed, int64_t index, const Chip& chip) {
  const Dims axes = {std::ssize(BuiltInOps()), std::ssize(TypicalShapes()),
                     std::ssize(kTypicalDTypes), 2, kTypicalPlacements};
  // Steps of a prime that is larger than every axis visit each point once.
  constexpr int64_t kPrime = 7919;
  const int64_t start = Draw(seed, 0, 0).Between(0, axes.Product() - 1);
  for (int attempt = 1;; ++attempt) {
    Draw draw(seed, index, attempt);
    // A point that is no valid call costs the sweep nothing: the next is taken.
    const Dims point =
        axes.Unravel(attempt == 1 ? start + index * kPrime : draw.Between(0, axes.Product() - 1));
    const TensorSpec first = {TypicalShapes()[point[1]], kTypicalDTypes[point[2]],
                              static_cast<Layout>(point[3])};
    const auto place = [&](const TensorSpec& spec) { return TypicalMemory(spec, point[4], chip); };
    if (std::optional<Case> c = SingleCall(draw, BuiltInOps()[point[0]], first, chip, place))
      return *std::move(c);
  }
}

Case UniformCase(uint64_t seed, int64_t index, const Chip& chip) {
  const OpSpec& op = BuiltInOps()[Draw(seed, index, 0).Between(0, std::ssize(BuiltInOps()) - 1)];
  for (int attempt = 1;; ++attempt) {
    Draw draw(seed, index, attempt);
    const TensorSpec first = {UniformShape(draw),
                              kAllDTypes[draw.Between(0, kAllDTypes.size() - 1)],
                              draw.Among({Layout::kTile, Layout::kRowMajor})};
    const auto place = [&](const TensorSpec& spec) { return UniformMemory(draw, spec, chip); };
    if (std::optional<Case> c = SingleCall(draw, op, first, chip, place)) return *std::move(c);
  }
}

}  // namespace tilefuzz
