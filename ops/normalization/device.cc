// softmax and the norms on the device model. Each sweeps a line several times: a short line is held
// in L1, a long one is read anew for each sweep, and a row of a height shard is read where it lies.
#include "device_model/work_split.h"
#include "ops/layout/convert.h"
#include "ops/normalization/normalizers.h"
#include "ops/plan/device_op.h"

namespace tilefuzz::normalization {
namespace {

// Far below what L1 could hold, so that cases of an ordinary size reach both variants.
constexpr int64_t kMostResidentTiles = 8;

struct Plan {
  std::string_view family;
  Key key;  // Of the op and its arguments.
  TileGroups groups;
  bool fits_l1 = false;
  float epsilon = 0;
  std::optional<Tensor> weight;
  std::optional<Tensor> bias;
};

// `axis` is counted from the end.
TileGroups GroupsAlong(const Shape& shape, int axis) {
  const Shape lifted(shape.dims().Lifted(2));
  Dims along = Dims::Filled(lifted.rank(), 0);
  along[axis] = 1;
  return TileGroups::Of(lifted, along);
}

// A weight or a bias is one row of tiles, which every group reads.
std::optional<TileBuffer> AddParameter(Program& program, const std::optional<Tensor>& parameter) {
  if (!parameter) return std::nullopt;
  TileGroups same_row = GroupsAlong(parameter->shape(), -1);
  same_row.across = {};
  const PageStream stream = AddPageInput(program, *parameter);
  program.AddKernel(ReadGroups, {stream, same_row});
  return TileBuffer{stream.buffer, parameter->dtype()};
}

template <typename Normalizer>
Tensor Normalize(const DeviceCall& call, const Plan& plan) {
  Device& device = call.device;
  const Tensor& input = call.input(0);
  Tensor output = device.Allocate(
      OutputSpec(call, {input.shape(), input.dtype(), Layout::kTile, input.spec.memory}));
  if (output.shape().elements() == 0) return output;

  const Tensor x = layout::Tiled(device, input);
  const TileGroups& groups = plan.groups;
  const bool in_shards = GroupsLieInShards(groups, x.spec);
  const bool resident = plan.fits_l1 && !in_shards;
  Key key(plan.key, x.spec, output.spec);
  for (const auto* parameter : {&plan.weight, &plan.bias}) {
    key.Add(*parameter ? Key((*parameter)->spec) : Key());
  }
  Program program(Cat(plan.family, in_shards  ? ".shards"
                                   : resident ? ".resident"
                                              : ".streaming"),
                  key);

  const PageStream from = AddPageInput(program, x, resident ? groups.tiles_each : 2);
  const PageStream to = AddPageOutput(program, output);
  program.AddKernel(in_shards ? ReadGroupsInShard : ReadGroups,
                    {from, groups, resident ? 1 : Normalizer::kMeasuringSweeps + 1});
  program.AddKernel(NormalizeGroups<Normalizer>, {groups,
                                                  {from.buffer, x.dtype()},
                                                  {to.buffer, output.dtype()},
                                                  resident,
                                                  plan.epsilon,
                                                  AddParameter(program, plan.weight),
                                                  AddParameter(program, plan.bias)});
  program.AddKernel(WriteGroups, {to, groups});
  program.SetWork(in_shards ? SplitGroupsByShard(groups, x.spec)
                            : SplitEvenly(device.chip(), groups.count));
  device.Launch(std::move(program));
  return output;
}

Tensor RunSoftmax(const DeviceCall& call) {
  const Tensor& x = call.input(0);
  RequireFloat(x);
  const int rank = x.shape().rank();
  const int axis = DimFromFront(call.args.Int("dim"), rank) - std::max(rank, 1);
  const TileGroups groups = GroupsAlong(x.shape(), axis);
  const bool fits_l1 =
      groups.tiles_each <= kMostResidentTiles || call.faults().on("softmax-never-streams");
  return Normalize<Softmax>(call, {"softmax", Key(axis), groups, fits_l1});
}

std::optional<Tensor> TiledParameter(const DeviceCall& call, size_t i, std::string_view name) {
  if (!call.Has(i)) return std::nullopt;
  const Tensor& parameter = call.input(i);
  const Shape row = {call.input(0).shape().width()};
  RequireFloat(parameter);
  Require(parameter.shape() == row, "the ", name, " is ", parameter.shape(), ", not ", row);
  return layout::Tiled(call.device, parameter);
}

template <bool kCentered>
Tensor RunNorm(const DeviceCall& call) {
  const Tensor& x = call.input(0);
  RequireFloat(x);
  Require(x.shape().rank() > 0, "a scalar has no last dim to normalise");
  TileGroups groups = GroupsAlong(x.shape(), -1);
  if (call.faults().on("norm-counts-planes-from-padding") && groups.grid.tiles() > 0) {
    const TileGrid& grid = groups.grid;
    groups.count = grid.tiles() * kTileElements / (grid.height * grid.width) * grid.tiles_high;
  }
  const double epsilon = call.args.Number("epsilon");
  return Normalize<Norm<kCentered>>(
      call, {"norm", Key(kCentered, epsilon), groups, groups.tiles_each <= kMostResidentTiles,
             static_cast<float>(epsilon), TiledParameter(call, 1, "weight"),
             TiledParameter(call, 2, "bias")});
}

}  // namespace

DeviceFamily Plans() {
  return {{{"softmax", RunSoftmax}, {"layer_norm", RunNorm<true>}, {"rms_norm", RunNorm<false>}},
          {"softmax.resident", "softmax.streaming", "softmax.shards", "norm.resident",
           "norm.streaming", "norm.shards"}};
}

}  // namespace tilefuzz::normalization
