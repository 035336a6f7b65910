#include "generators/edits/repair.h"

#include <algorithm>

#include "core/case/limits.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "features/configs.h"

namespace tilefuzz {
namespace {

bool SameGeometry(const TensorSpec& a, const TensorSpec& b) {
  return a.shape == b.shape && a.layout == b.layout;
}

void FitNdShard(Dims& shard, const PaddedShape& padded, bool tiled, Shards shards) {
  shard = shard.Slice(shard.size() - padded.rank()).Lifted(tiled ? 2 : 1);
  for (int i = -shard.size(); i < 0; ++i) {
    if (shards == Shards::kRefit)
      shard[i] = std::clamp<int64_t>(padded[i], 1, std::max<int64_t>(shard[i], 1));
    if (tiled && i >= -2) shard[i] = RoundUp(shard[i], kTileSide);
  }
}

void RepairCalls(Case& c) {
  std::vector<TracedStep> traced;
  for (size_t s = 0; s < c.steps.size(); ++s) {
    const OpSpec* op = FindOp(c.steps[s].op);
    Call call = MakeCall(*op, c.steps[s], InputSpecs(c, c.steps[s], traced));
    absl::StatusOr<Inferred> inferred = InferStep(*op, c.steps[s], call);
    if (!inferred.ok() && op->repair) {
      op->repair(call);
      WriteCall(c, s, call);
      call = MakeCall(*op, c.steps[s], InputSpecs(c, c.steps[s], traced));
      inferred = InferStep(*op, c.steps[s], call);
    }
    if (!inferred.ok()) break;
    traced.push_back({op, std::move(call), std::move(inferred)});
  }
}

void FitTensors(Case& c, const Case& before, Shards shards) {
  std::erase_if(c.tensors, [&](const Input& tensor) {
    return std::ranges::none_of(c.steps, [&](const Step& step) {
      return std::ranges::count(step.inputs, tensor.name) > 0;
    });
  });
  for (Input& tensor : c.tensors) {
    const Input* old = before.FindTensor(tensor.name);
    if (old != nullptr && SameGeometry(old->spec, tensor.spec)) continue;
    tensor.spec.memory = FitShards(tensor.spec, shards);
    if (tensor.data.kind == DataKind::kValues) {
      tensor.data.values.resize(std::min(tensor.spec.shape.elements(), kMaxElementsWithValues));
    }
  }
}

bool LiesIn(const Data& data, const Data& range) {
  if (data.kind == DataKind::kConstant) return range.low <= data.value && data.value < range.high;
  return data.kind == DataKind::kUniform && range.low <= data.low && data.high <= range.high;
}

// Indices must stay inside a table that has shrunk, and new data inside a description's range.
void FitData(Case& c, const Case& before, const Step& step, const TracedStep& traced) {
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    Input* tensor = c.FindTensor(step.inputs[i]);
    if (tensor == nullptr || !traced.op->input(i).requires_default_data) continue;
    const Data range = DefaultData(*traced.op, traced.call, i);
    const Input* old = before.FindTensor(tensor->name);
    Data& data = tensor->data;
    if (!traced.op->built_in && (old == nullptr || old->data != data) && !LiesIn(data, range))
      data = range;
    if (traced.op->input(i).dtypes != DTypes::kIndices) continue;
    data.high = std::min(data.high, range.high);
    data.low = std::min(data.low, data.high);
    // An edit of something else leaves given indices as they are.
    if (old != nullptr && old->data == data &&
        std::ranges::equal(before.tensors, c.tensors, {}, &Input::spec, &Input::spec))
      continue;
    const double last = std::max(range.high - 1, 0.0);
    data.value = std::min(data.value, last);
    for (double& index : data.values) index = std::min(index, last);
  }
}

bool FitConfigs(Case& c) {
  const auto has_config = [](const Step& step) { return step.args.HasConfig(); };
  if (std::ranges::none_of(c.steps, has_config)) return true;
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t s = 0; s < traced.size() && traced[s].inferred.ok(); ++s) {
    if (!RepairConfigs({c, s, traced[s]}, c.steps[s].args)) return false;
  }
  return true;
}

}  // namespace

MemoryConfig FitShards(const TensorSpec& spec, Shards shards) {
  MemoryConfig memory = spec.memory;
  if (!memory.sharded() || memory.shard_from || memory.open_shards()) return memory;
  const PaddedShape padded = PaddedShapeOf({spec.shape, spec.dtype, spec.layout});
  if (memory.strategy == Strategy::kNd) {
    FitNdShard(memory.shard_shape, padded, spec.tiled(), shards);
  } else if (shards == Shards::kRefit || memory.shard_shape.size() != 2) {
    memory.shard_shape = SmallestShardShape(spec);
  }
  if (memory.strategy == Strategy::kHeight) memory.shard_shape[1] = padded.width();
  if (memory.strategy == Strategy::kWidth) memory.shard_shape[0] = padded.rows();
  return memory;
}

void WriteCall(Case& c, size_t step, const Call& call) {
  Step& changed = c.steps[step];
  // An argument that was left to the op stays so, if that comes to the same.
  const Args defaults = MakeCall(*FindOp(changed.op), changed, call.inputs).args;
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

bool RepairCase(Case& c, const Case& before, Repair repair) {
  const std::vector<TracedStep> old_traced = Trace(before);
  std::vector<TracedStep> traced = Trace(c);
  const bool repairs_calls = repair.calls == Calls::kRepairIfValid ? old_traced.back().inferred.ok()
                                                                   : repair.calls == Calls::kRepair;
  if (repairs_calls && !traced.back().inferred.ok()) {
    RepairCalls(c);
    traced = Trace(c);
  }
  FitTensors(c, before, repair.shards);
  for (size_t s = 0; s < traced.size() && traced[s].inferred.ok(); ++s) {
    Step& step = c.steps[s];
    FitData(c, before, step, traced[s]);
    const TensorSpec& output = traced[s].inferred->output;
    const size_t old =
        std::ranges::find(before.steps, step.output, &Step::output) - before.steps.begin();
    const bool unchanged = old < old_traced.size() && old_traced[old].inferred.ok() &&
                           SameGeometry(old_traced[old].inferred->output, output);
    if (step.memory && !step.memory->open_shards() && !unchanged)
      step.memory = FitShards(output, repair.shards);
  }
  for (Step& step : c.steps) {
    const bool is_open = step.memory && step.memory->open_shards();
    const OpSpec& op = *FindOp(step.op);
    if (is_open || op.into.empty()) step.preallocated.reset();
    for (const std::string_view keyword : ConfigKeywordsOf(op)) {
      if (!step.args.Has(ConfigTypeKey(keyword))) step.args.EraseConfig(keyword);
    }
  }
  return !repairs_calls || FitConfigs(c);
}

}  // namespace tilefuzz
