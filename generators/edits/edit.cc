#include "generators/edits/edit.h"

#include <algorithm>

#include "core/case/limits.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

bool SameGeometry(const TensorSpec& a, const TensorSpec& b) {
  return a.shape == b.shape && a.layout == b.layout;
}

void FitNdShard(TensorSpec& spec, const PaddedShape& padded, Shards shards) {
  Dims& shard = spec.memory.shard_shape;
  shard = shard.Slice(shard.size() - padded.rank()).Lifted(spec.tiled() ? 2 : 1);
  for (int i = -shard.size(); i < 0; ++i) {
    if (shards == Shards::kRefit)
      shard[i] = std::clamp<int64_t>(padded[i], 1, std::max<int64_t>(shard[i], 1));
    if (spec.tiled() && i >= -2) shard[i] = RoundUp(shard[i], kTileSide);
  }
}

void DropUnreadTensors(Case& c) {
  std::erase_if(c.tensors, [&](const Input& tensor) {
    return std::ranges::none_of(c.steps, [&](const Step& step) {
      return std::ranges::count(step.inputs, tensor.name) > 0;
    });
  });
}

void RenumberAxes(Dims& axes, int dropped, int rank) {
  Dims kept;
  for (const int64_t axis : axes) {
    const int64_t from_front = axis < 0 ? axis + rank : axis;
    if (from_front != dropped) kept.push_back(from_front - (from_front > dropped ? 1 : 0));
  }
  axes = kept;
}

void DropAxisFromArg(ArgValue& value, const ArgSpec& arg, int axis, int rank) {
  if (arg.kind == ArgKind::kAxis || arg.kind == ArgKind::kNewAxis) {
    int64_t& dim = std::get<int64_t>(value);
    if (dim < 0) dim += arg.kind == ArgKind::kNewAxis ? rank + 1 : rank;
    if (dim > axis || (dim == rank - 1 && dim > 0 && arg.kind == ArgKind::kAxis)) --dim;
  } else if (arg.kind == ArgKind::kAxes) {
    Dims& axes = std::get<Dims>(value);
    RenumberAxes(axes, axis, rank);
    while (axes.size() < arg.length) axes.push_back(0);
  } else if (arg.kind == ArgKind::kPerAxis) {
    Dims& entries = std::get<Dims>(value);
    if (entries.size() >= rank - axis) entries.Erase(axis - rank);
  } else if (arg.kind == ArgKind::kPairsPerAxis) {
    Pairs& pairs = std::get<Pairs>(value);
    if (std::ssize(pairs) >= rank - axis) pairs.erase(pairs.end() - (rank - axis));
  }
}

bool SameShapesAndLayouts(const Case& a, const Case& b) {
  return std::ranges::equal(a.tensors, b.tensors, [](const Input& x, const Input& y) {
    return x.spec.shape == y.spec.shape && x.spec.layout == y.spec.layout;
  });
}

}  // namespace

std::vector<Case> Repairs(const Case& changed, const Case& before) {
  const bool asks_for_shards = std::ranges::any_of(
      changed.steps, [](const Step& step) { return step.memory && step.memory->sharded(); });
  const bool has_shards = std::ranges::any_of(
      changed.tensors, [](const Input& tensor) { return tensor.spec.memory.sharded(); });
  // If the call was invalid, that may be the point.
  const bool was_valid = Trace(before).back().inferred.ok();
  std::vector<Case> repairs;
  for (const Shards shards : {Shards::kKeep, Shards::kRefit}) {
    Repair(repairs.emplace_back(changed), before, shards);
    if (!was_valid) RepairTensors(repairs.emplace_back(changed), before, shards);
    if (!asks_for_shards && (!has_shards || SameShapesAndLayouts(repairs[0], before))) break;
  }
  return repairs;
}

void FitShards(TensorSpec& spec, Shards shards) {
  MemoryConfig& memory = spec.memory;
  if (!memory.sharded() || memory.shard_from) return;
  const PaddedShape padded = PaddedShapeOf({spec.shape, spec.dtype, spec.layout});
  if (memory.strategy == Strategy::kNd) return FitNdShard(spec, padded, shards);
  if (shards == Shards::kRefit || memory.shard_shape.size() != 2) {
    memory.shard_shape = SmallestShardShape(spec);
  }
  if (memory.strategy == Strategy::kHeight) memory.shard_shape[1] = padded.width();
  if (memory.strategy == Strategy::kWidth) memory.shard_shape[0] = padded.rows();
}

void ApplyCall(Case& c, size_t step, const Call& call) {
  Step& changed = c.steps[step];
  const OpSpec& op = *FindOp(changed.op);
  // An argument that was left to the op stays so, if that comes to the same.
  const Args defaults = MakeCall(op, changed, call.inputs).args;
  Args args = call.args;
  std::erase_if(args.map(), [&](const auto& arg) {
    return !changed.args.Has(arg.first) &&
           (!call.args.Has(arg.first) ||
            (defaults.Has(arg.first) && defaults.Value(arg.first) == arg.second));
  });
  changed.args = std::move(args);
  changed.inputs.resize(std::min(changed.inputs.size(), call.inputs.size()));
  for (size_t i = 0; i < changed.inputs.size(); ++i) {
    if (!call.Has(i)) changed.inputs[i].clear();
    if (Input* tensor = c.FindTensor(changed.inputs[i])) tensor->spec.shape = call.shape(i);
  }
  while (changed.inputs.back().empty()) changed.inputs.pop_back();
}

void Repair(Case& c, const Case& before, Shards shards) {
  std::vector<TracedStep> traced;
  for (size_t s = 0; s < c.steps.size(); ++s) {
    const OpSpec* op = FindOp(c.steps[s].op);
    Call call = MakeCall(*op, c.steps[s], InputSpecs(c, c.steps[s], traced));
    absl::StatusOr<Inferred> inferred = Infer(*op, call);
    if (!inferred.ok() && op->repair) {
      op->repair(call);
      ApplyCall(c, s, call);
      call = MakeCall(*op, c.steps[s], InputSpecs(c, c.steps[s], traced));
      inferred = Infer(*op, call);
    }
    if (!inferred.ok()) break;
    traced.push_back({op, std::move(call), std::move(inferred)});
  }
  RepairTensors(c, before, shards);
}

void RepairTensors(Case& c, const Case& before, Shards shards) {
  DropUnreadTensors(c);
  for (Input& tensor : c.tensors) {
    const Input* old = before.FindTensor(tensor.name);
    if (old != nullptr && SameGeometry(old->spec, tensor.spec)) continue;
    FitShards(tensor.spec, shards);
    if (tensor.data.kind == DataKind::kValues) {
      tensor.data.values.resize(std::min(tensor.spec.shape.elements(), kMaxElementsWithValues));
    }
  }
  const std::vector<TracedStep> traced = Trace(c);
  const std::vector<TracedStep> old_traced = Trace(before);
  for (size_t s = 0; s < traced.size() && traced[s].inferred.ok(); ++s) {
    Step& step = c.steps[s];
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      Input* tensor = c.FindTensor(step.inputs[i]);
      if (tensor == nullptr || !traced[s].op->input(i).needs_its_data) continue;
      const Data suited = DefaultData(*traced[s].op, traced[s].call, i);
      tensor->data.high = std::min(tensor->data.high, suited.high);
      tensor->data.low = std::min(tensor->data.low, tensor->data.high);
    }
    TensorSpec output = traced[s].inferred->output;
    const size_t old =
        std::ranges::find(before.steps, step.output, &Step::output) - before.steps.begin();
    const bool unchanged = old < old_traced.size() && old_traced[old].inferred.ok() &&
                           SameGeometry(old_traced[old].inferred->output, output);
    if (!step.memory || unchanged) continue;
    FitShards(output, shards);
    step.memory = output.memory;
  }
}

void DropAxis(Call& call, const OpSpec& op, int axis) {
  const int rank = call.shape(0).rank();
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.Has(i) && !op.input(i).is_parameter && call.shape(i).rank() >= rank - axis &&
        (i == 0 || !op.input(0).needs_its_data)) {
      call.shape(i).dims().Erase(axis - rank);
    }
  }
  for (const ArgSpec& arg : op.args) {
    if (call.args.Has(arg.name))
      DropAxisFromArg(call.args.map().find(arg.name)->second, arg, axis, rank);
  }
}

void ForEachMemory(Case& c, const std::function<void(MemoryConfig&)>& visit) {
  for (Input& tensor : c.tensors) visit(tensor.spec.memory);
  for (Step& step : c.steps) {
    if (step.memory) visit(*step.memory);
  }
}

std::string FreshName(const Case& c) {
  for (int n = 0;; ++n) {
    std::string name = n < 26 ? std::string(1, static_cast<char>('a' + n)) : Cat("t", n);
    if (c.FindTensor(name) == nullptr &&
        std::ranges::find(c.steps, name, &Step::output) == c.steps.end()) {
      return name;
    }
  }
}

absl::Status Validity(const Case& c, const Chip& chip) {
  for (const Input& tensor : c.tensors)
    RETURN_IF_ERROR(ResolvePlacement(tensor.spec, chip).status());
  for (const TracedStep& step : Trace(c)) {
    RETURN_IF_ERROR(step.inferred.status());
    RETURN_IF_ERROR(CheckHostInputs(*step.op, step.call));
    RETURN_IF_ERROR(ResolvePlacement(step.inferred->output, chip).status());
  }
  return absl::OkStatus();
}

}  // namespace tilefuzz
