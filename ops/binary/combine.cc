#include "ops/binary/combine.h"

#include <algorithm>

#include "core/tensor/sharding.h"
#include "device_model/work_split.h"
#include "ops/binary/kernels.h"

namespace tilefuzz::binary {
namespace {

enum class Variant : uint8_t {
  kShards,
  kRows,
  kTiles,
  kOuterBroadcast,
  kRowBroadcast,
  kColumnBroadcast,
  kScalarBroadcast,
  kMixedBroadcast,
};

constexpr std::array<std::string_view, 8> EnumNames(Variant) {
  return {"shards",           "rows",           "tiles",
          "outer_broadcast",  "row_broadcast",  "column_broadcast",
          "scalar_broadcast", "mixed_broadcast"};
}

// TTNN's readers have a stride each for this many dims.
constexpr int kInnerDims = 5;

InputFormat FormatOf(const Faults& faults, const Tensor& input, const Shape& output) {
  const bool lifts = !(faults.on("binary-indexes-before-lifting") && input.spec.tiled());
  const Dims dims = lifts ? input.shape().dims().Lifted(2) : input.shape().dims();
  return {input.dtype(), dims[-2] != output.height(), dims[-1] != output.width()};
}

// How the input's tiles are spread over the output's: kTiles if they are taken as they are.
Variant SpreadOf(const InputFormat& format) {
  if (format.repeats_row && format.repeats_column) return Variant::kScalarBroadcast;
  if (format.repeats_row) return Variant::kRowBroadcast;
  return format.repeats_column ? Variant::kColumnBroadcast : Variant::kTiles;
}

// A tensor's dims in units of what a reader fetches: tiles, or whole rows.
Dims DimsInUnits(const TensorSpec& spec, int rank) {
  Dims dims = spec.shape.dims().Lifted(std::max(rank, 2));
  if (!spec.tiled()) return dims.Slice(0, dims.size() - 1);
  dims[-2] = TilesFor(dims[-2]);
  dims[-1] = TilesFor(dims[-1]);
  return dims;
}

SourceMap MapSources(const Faults& faults, const Tensor& input, const Tensor& output) {
  const int rank = output.shape().rank();
  const Dims sizes = DimsInUnits(output.spec, rank);
  Dims own = DimsInUnits(input.spec, rank);
  const int outer = rank - kInnerDims;
  if (faults.on("binary-merges-outer-dims") && own.Slice(0, outer).Product() > 1) {
    std::copy_n(sizes.begin(), outer, own.begin());
  }
  const Dims strides = own.Strides();
  SourceMap map;
  for (int i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == 1) continue;
    map.sizes.push_back(sizes[i]);
    map.strides.push_back(own[i] == 1 ? 0 : strides[i]);
  }
  return map;
}

// One call of Combine, while its program is put together.
struct Plan {
  const Device& device;
  std::span<const Tensor> inputs;
  const Tensor& output;
  Arithmetic arithmetic;
};

bool AllShardsAreLocal(const Plan& plan) {
  const MemoryConfig& memory = plan.inputs[0].spec.memory;
  const auto is_alike = [&](const Tensor& tensor) {
    return tensor.spec.memory == memory && tensor.shape() == plan.output.shape();
  };
  return memory.buffer == Buffer::kL1 && memory.sharded() && memory.strategy != Strategy::kNd &&
         std::ranges::all_of(plan.inputs, is_alike) &&
         (is_alike(plan.output) || plan.device.faults().on("binary-local-path-ignores-output"));
}

Variant ChooseVariant(const Plan& plan) {
  if (AllShardsAreLocal(plan)) return Variant::kShards;
  if (!plan.output.spec.tiled()) return Variant::kRows;
  Variant variant = Variant::kTiles;
  for (const InputFormat& format : plan.arithmetic.inputs) {
    const Variant spread = SpreadOf(format);
    if (spread == Variant::kTiles || spread == variant) continue;
    variant = variant == Variant::kTiles ? spread : Variant::kMixedBroadcast;
  }
  const bool repeats_planes =
      variant == Variant::kTiles && AnyIsBroadcast(plan.inputs, plan.output.shape());
  return repeats_planes ? Variant::kOuterBroadcast : variant;
}

Key KeyOf(const Plan& plan) {
  Key key(reinterpret_cast<intptr_t>(plan.arithmetic.combiner.on_floats), plan.output.spec.layout,
          plan.output.padded_shape().elements());
  const auto add = [&](const Tensor& tensor) {
    key.Add(tensor.dtype()).Add(tensor.spec.memory);
    if (!plan.device.faults().on("binary-key-on-volume")) key.Add(tensor.shape().dims());
  };
  std::ranges::for_each(plan.inputs, add);
  add(plan.output);
  return key;
}

void PlanShards(const Plan& plan, Program& program) {
  const TensorSpec& spec = plan.inputs[0].spec;
  const ShardCut cut = ShardCutOf(spec);
  ShardArgs args = {.arithmetic = plan.arithmetic,
                    .tiled = spec.tiled(),
                    .pages = cut.pages_per_shard(),
                    .pages_wide = cut.shard_in_pages[1],
                    .shards_wide = cut.shards[1]};
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    args.inputs[i] = {program.AddInput(plan.inputs[i]), plan.inputs[i].allocation->map()->stride()};
  }
  args.output = {program.AddOutput(plan.output), plan.output.allocation->map()->stride()};
  program.AddKernel(CombineShard, args);
  program.SetWork(SplitByShard(spec));
}

void PlanTiles(const Plan& plan, Program& program) {
  const Faults& faults = plan.device.faults();
  const PageStream to = AddPageOutput(program, plan.output);
  StreamArgs args = {.arithmetic = plan.arithmetic, .output = to.buffer};
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    TileReaderArgs reader = {AddPageInput(program, plan.inputs[i]),
                             MapSources(faults, plan.inputs[i], plan.output)};
    if (faults.on("binary-scalar-reads-plane-0") &&
        SpreadOf(plan.arithmetic.inputs[i]) == Variant::kScalarBroadcast) {
      reader.tiles = {};
    }
    program.AddKernel(ReadSourceTiles, reader);
    args.inputs[i] = reader.stream.buffer;
  }
  program.AddKernel(CombineTiles, args);
  program.AddKernel(WritePages, to);
  program.SetWork(SplitEvenly(plan.device.chip(), plan.arithmetic.output_grid.tiles()));
}

void PlanRows(const Plan& plan, Program& program) {
  const RowStream to = AddChunkOutput(program, plan.output);
  StreamArgs args = {.arithmetic = plan.arithmetic, .output = to.buffer};
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    const RowStream from = AddChunkInput(program, plan.inputs[i]);
    program.AddKernel(
        ReadSourceChunks,
        {from, MapSources(plan.device.faults(), plan.inputs[i], plan.output), to.chunks});
    args.inputs[i] = from.buffer;
  }
  program.AddKernel(CombineChunks, args);
  program.AddKernel(WriteChunks, to);
  program.SetWork(SplitEvenly(plan.device.chip(), to.chunks.units()));
}

Arithmetic ArithmeticOf(const Faults& faults, const Combiner& combiner,
                        std::span<const Tensor> inputs, const Tensor& output) {
  const bool takes_float_path =
      faults.on("binary-integers-as-floats") && AnyIsBroadcast(inputs, output.shape());
  Arithmetic arithmetic = {.combiner = combiner,
                           .in_integers = IsInteger(inputs.back().dtype()) && !takes_float_path,
                           .input_count = static_cast<int>(inputs.size()),
                           .output_dtype = output.dtype(),
                           .output_grid = TileGrid::Of(output.shape())};
  for (size_t i = 0; i < inputs.size(); ++i) {
    arithmetic.inputs.at(i) = FormatOf(faults, inputs[i], output.shape());
  }
  return arithmetic;
}

}  // namespace

void Combine(Device& device, const Combiner& combiner, std::span<const Tensor> inputs,
             const Tensor& output) {
  if (output.shape().elements() == 0) return;
  const Plan plan = {device, inputs, output,
                     ArithmeticOf(device.faults(), combiner, inputs, output)};
  const Variant variant = ChooseVariant(plan);
  Program program(Cat("binary.", variant), KeyOf(plan));
  if (variant == Variant::kShards) {
    PlanShards(plan, program);
  } else {
    (output.spec.tiled() ? PlanTiles : PlanRows)(plan, program);
  }
  device.Launch(std::move(program));
}

std::vector<std::string> CombineVariants() {
  std::vector<std::string> names;
  for (const std::string_view name : EnumNames(Variant())) names.push_back(Cat("binary.", name));
  return names;
}

bool AnyIsBroadcast(std::span<const Tensor> inputs, const Shape& output) {
  return std::ranges::any_of(
      inputs, [&](const Tensor& input) { return input.shape().elements() != output.elements(); });
}

}  // namespace tilefuzz::binary
