#include "generators/edits/invalid.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/edit.h"
#include "generators/tensors/draw_tensor.h"
#include "ops/spec/torch_accepts.h"

namespace tilefuzz {
namespace {

constexpr int kTries = 6;

// A tensor that only the last step reads, so that the steps before it stay valid.
std::optional<size_t> DrawOwnInput(Draw& draw, const Case& c) {
  const std::string& name = draw.OneOf(c.steps.back().inputs);
  const bool shared = std::any_of(c.steps.begin(), c.steps.end() - 1, [&](const Step& step) {
    return std::ranges::count(step.inputs, name) > 0;
  });
  const Input* tensor = c.FindTensor(name);
  return shared || tensor == nullptr ? std::nullopt : std::optional(tensor - c.tensors.data());
}

MemoryConfig BrokenShards(Draw& draw, TensorSpec spec, const Chip& chip) {
  for (int i = 0; i < kTries && !spec.memory.sharded(); ++i) {
    spec.memory = DrawMemory(draw, "mistake.", spec, chip);
  }
  if (!spec.memory.sharded()) return spec.memory;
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
      if (draw.Percent(50)) {
        range.x1 = chip.BankGrid(memory.buffer).x1 + 1;
      } else {
        range.y1 = chip.BankGrid(memory.buffer).y1 + 1;
      }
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
  return memory;
}

Edit BreakPlacement(Draw& draw, const Case& c, const Chip& chip) {
  const std::optional<size_t> t = DrawOwnInput(draw, c);
  if (!t || draw.Percent(20)) {
    return {SetField{{Part::kOutputMemory, c.steps.size() - 1},
                     BrokenShards(draw, Trace(c).back().inferred->output, chip)}};
  }
  const int64_t kind = draw.Between(0, 9);
  if (kind == 0) {
    return {SetField{{Part::kDType, *t}, DType::kBfloat8B},
            SetField{{Part::kLayout, *t}, Layout::kRowMajor},
            SetField{{Part::kMemory, *t}, MemoryConfig()}};
  }
  MemoryConfig on_host = c.tensors[*t].spec.memory;
  on_host.buffer = Buffer::kHost;
  return {SetField{{Part::kMemory, *t},
                   kind == 1 ? on_host : BrokenShards(draw, c.tensors[*t].spec, chip)}};
}

Edit BreakShape(Draw& draw, const Case& c) {
  const std::optional<size_t> t = DrawOwnInput(draw, c);
  if (!t || c.tensors[*t].spec.shape.rank() == 0) return {};
  Shape shape = c.tensors[*t].spec.shape;
  int64_t& dim = shape[draw.Between(0, shape.rank() - 1)];
  // A careless check takes equal padded sizes for equal sizes.
  dim = draw.Percent(30) && dim % kTileSide != 0 ? RoundUp(dim, kTileSide)
                                                 : dim + draw.Among({1, 1, -1});
  dim = std::max<int64_t>(dim, 1);
  return {SetField{{Part::kShape, *t}, shape}};
}

Edit BreakArgument(Draw& draw, const Case& c) {
  const TracedStep last = Trace(c).back();
  const int rank = std::max(last.call.shape(0).rank(), 1);
  const Args::Map& args = c.steps.back().args.map();
  if (args.empty()) return {};
  auto [name, value] = *std::next(args.begin(), draw.Between(0, std::ssize(args) - 1));
  int64_t* number = std::get_if<int64_t>(&value);
  if (Dims* list = std::get_if<Dims>(&value); list != nullptr && !list->empty()) {
    number = &(*list)[draw.Between(0, list->size() - 1)];
  }
  if (number != nullptr) *number = draw.Among<int64_t>({*number + 1, 0, rank, rank + 1, -rank - 2});
  const ArgSpec& arg = *std::ranges::find(last.op->args, name, &ArgSpec::name);
  return {SetField{{Part::kArgument, c.steps.size() - 1, &arg}, value}};
}

}  // namespace

std::optional<Case> DrawInvalid(Draw& draw, const Case& c, const Chip& chip, bool strict) {
  for (int i = 0; i < kTries; ++i) {
    const bool in_placement = strict && draw.Percent(45);
    const Edit edit = in_placement ? BreakPlacement(draw, c, chip)
                                   : (draw.Percent(50) ? BreakShape : BreakArgument)(draw, c);
    Case changed = Apply(c, edit, {.calls = Calls::kLeave});
    // The mistake must be where it was made, and not in a shard spec that no longer fits.
    const absl::Status call = Trace(changed).back().inferred.status();
    if (in_placement ? !call.ok() : !absl::IsInvalidArgument(call)) continue;
    const absl::Status validity = Validity(changed, chip);
    if (absl::IsInvalidArgument(validity) && (strict || !TorchAccepts(validity))) return changed;
  }
  return std::nullopt;
}

}  // namespace tilefuzz
