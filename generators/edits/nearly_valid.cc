#include "generators/edits/nearly_valid.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "generators/edits/edit.h"
#include "generators/tensors/draw_tensor.h"
#include "ops/spec/call.h"
#include "ops/spec/torch_accepts.h"

namespace tilefuzz {
namespace {

constexpr int kTries = 6;

// One that only the last step reads, so that the steps before it stay valid.
Input* DrawOwnInput(Draw& draw, Case& c) {
  const std::vector<std::string>& names = c.steps.back().inputs;
  const std::string& name = names[draw.Between(0, std::ssize(names) - 1)];
  const bool shared = std::any_of(c.steps.begin(), c.steps.end() - 1, [&](const Step& step) {
    return std::ranges::count(step.inputs, name) > 0;
  });
  return shared ? nullptr : c.FindTensor(name);
}

void BreakShards(Draw& draw, TensorSpec& spec, const Chip& chip) {
  for (int i = 0; i < kTries && !spec.memory.sharded(); ++i) {
    spec.memory = DrawMemory(draw, "mistake.", spec, chip);
  }
  if (!spec.memory.sharded()) return;
  spec = *ResolvePlacement(spec, chip);
  MemoryConfig& memory = spec.memory;
  CoreRange& range = memory.grid.back();
  int64_t& side = memory.shard_shape[draw.Between(0, memory.shard_shape.size() - 1)];
  const int64_t unit = spec.tiled() ? kTileSide : 1;
  switch (draw.Between(0, 8)) {
    case 0:
      range = {range.x0, range.y0, range.x0, range.y0};
      break;
    case 1:
      side = std::max(unit, RoundDown(side / 2, unit));
      break;
    case 2:
      side += draw.Among<int64_t>({-1, 1, kFaceSide, kTileSide});
      break;
    case 3:
      memory.orientation = memory.orientation == Orientation::kRowMajor ? Orientation::kColMajor
                                                                        : Orientation::kRowMajor;
      break;
    case 4:
      memory.shard_shape = {};
      memory.shard_from = draw.Among({ShardFrom::kDivide, ShardFrom::kHeightAndWidth});
      break;
    case 5:
      range.x1 = chip.BankGrid(memory.buffer).x1 + 1;
      break;
    case 6:
      memory.grid.push_back({range.x0, range.y0, range.x0, range.y0});
      break;
    case 7:
      memory.strategy = draw.Among({Strategy::kHeight, Strategy::kWidth, Strategy::kBlock});
      break;
    default:
      range.y1 = std::max(range.y0, range.y1 - 1);
      range.x1 = std::max(range.x0, range.x1 - 1);
  }
}

void BreakPlacement(Draw& draw, Case& c, const Chip& chip) {
  Input* tensor = DrawOwnInput(draw, c);
  if (tensor == nullptr || draw.Percent(20)) {
    TensorSpec output = Trace(c).back().inferred->output;
    BreakShards(draw, output, chip);
    c.steps.back().memory = output.memory;
    return;
  }
  TensorSpec& spec = tensor->spec;
  const int64_t kind = draw.Between(0, 9);
  if (kind == 0) {
    spec = {spec.shape, DType::kBfloat8B, Layout::kRowMajor};
  } else if (kind == 1) {
    spec.memory.buffer = Buffer::kHost;
  } else {
    BreakShards(draw, spec, chip);
  }
}

void BreakShape(Draw& draw, Case& c) {
  const Case before = c;
  Input* tensor = DrawOwnInput(draw, c);
  if (tensor == nullptr || tensor->spec.shape.rank() == 0) return;
  Shape& shape = tensor->spec.shape;
  int64_t& dim = shape[draw.Between(0, shape.rank() - 1)];
  // Equal padded sizes are what a careless check takes for equal sizes.
  dim = draw.Percent(30) && dim % kTileSide != 0 ? RoundUp(dim, kTileSide)
                                                 : dim + draw.Among({1, 1, -1});
  dim = std::max<int64_t>(dim, 1);
  RepairTensors(c, before, Shards::kRefit);
}

void BreakArgument(Draw& draw, Case& c) {
  const int rank = std::max(Trace(c).back().call.shape(0).rank(), 1);
  Args::Map& args = c.steps.back().args.map();
  if (args.empty()) return;
  ArgValue& value = std::next(args.begin(), draw.Between(0, std::ssize(args) - 1))->second;
  int64_t* number = std::get_if<int64_t>(&value);
  if (Dims* list = std::get_if<Dims>(&value); list != nullptr && !list->empty()) {
    number = &(*list)[draw.Between(0, list->size() - 1)];
  }
  if (number != nullptr) *number = draw.Among<int64_t>({*number + 1, 0, rank, rank + 1, -rank - 2});
}

}  // namespace

bool MakeInvalid(Draw& draw, Case& c, const Chip& chip, bool strict) {
  for (int i = 0; i < kTries; ++i) {
    Case changed = c;
    if (strict && draw.Percent(45)) {
      BreakPlacement(draw, changed, chip);
      if (!Trace(changed).back().inferred.ok()) continue;
    } else {
      (draw.Percent(50) ? BreakShape : BreakArgument)(draw, changed);
      // What is invalid must be the call, not a shard spec that no longer fits.
      if (!absl::IsInvalidArgument(Trace(changed).back().inferred.status())) continue;
    }
    const absl::Status validity = Validity(changed, chip);
    if (absl::IsInvalidArgument(validity) && (strict || !TorchAccepts(validity))) {
      c = std::move(changed);
      return true;
    }
  }
  return false;
}

}  // namespace tilefuzz
