#include "features/features.h"

#include <algorithm>

#include "core/derived.h"
#include "core/file.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "features/arg_features.h"
#include "features/data_features.h"
#include "features/tensor_features.h"
#include "features/window_features.h"

namespace tilefuzz {
namespace {

constexpr size_t kInputsWithPrefix = 8;

ValueType FamilyNames() {
  ValueType type = {ValueKind::kWord};
  for (const OpSpec& op : AllOps()) {
    if (std::ranges::count(type.words, op.family) == 0) type.words.push_back(op.family);
  }
  return type;
}

ValueType ChipNames() {
  ValueType type = {ValueKind::kWord};
  for (const Chip& chip : BuiltInChips()) type.words.emplace_back(chip.name);
  return type;
}

// "blackhole_p150_13x10" is a blackhole_p150.
MaybeValue ChipName(const StepView& step) {
  const std::string_view name = step.c.chip;
  return MaybeValue(
      HasExtension(name, ".json") ? name : name.substr(0, name.find('_', name.find('_') + 1)));
}

template <typename Part>
bool InputsAgree(const StepView& step, Part part) {
  const Call& call = step.traced.call;
  return std::ranges::all_of(call.inputs, [&](const std::optional<TensorSpec>& input) {
    return !input || std::invoke(part, *input) == std::invoke(part, call.input(0));
  });
}

MaybeValue SameMemory(const StepView& step) {
  return ValueOf(InputsAgree(
      step, [](const TensorSpec& spec) { return WithShardShape(spec.memory, spec.shape); }));
}

MaybeValue SameBatch(const StepView& step) {
  std::optional<Dims> first;
  for (const std::optional<TensorSpec>& input : step.traced.call.inputs) {
    if (!input || input->shape.rank() < 3) continue;
    const Dims batch = input->shape.dims().Slice(0, input->shape.rank() - 2);
    if (first.value_or(batch) != batch) return ValueOf(false);
    first = batch;
  }
  return ValueOf(true);
}

MaybeValue CountInputs(const StepView& step, bool (*counts)(const TensorSpec&)) {
  return ValueOf(std::ranges::count_if(step.traced.call.inputs,
                                       [&](const auto& input) { return input && counts(*input); }));
}

MaybeValue KeepsMemory(const StepView& step) {
  const Call& call = step.traced.call;
  if (!call.memory || !step.traced.inferred.ok()) return ValueOf(!call.memory);
  return ValueOf(WithShardShape(*call.memory, step.traced.inferred->output.shape) ==
                 WithShardShape(call.input(0).memory, call.shape(0)));
}

MaybeValue UsesL1(const StepView& step) {
  const Call& call = step.traced.call;
  const auto in_l1 = [](const auto& input) { return input && input->memory.buffer == Buffer::kL1; };
  return ValueOf(std::ranges::any_of(call.inputs, in_l1) ||
                 (call.memory && call.memory->buffer == Buffer::kL1));
}

MaybeValue Expands(const StepView& step) {
  if (!step.traced.inferred.ok()) return std::nullopt;
  return ValueOf(std::ranges::any_of(step.traced.call.inputs, [&](const auto& input) {
    return input && input->shape.elements() < step.traced.inferred->output.shape.elements();
  }));
}

// Null if it does not load.
const Chip* AnyChipOf(const StepView& step) {
  // Nearly every case is for the same chip as the one before.
  thread_local std::string name;
  thread_local absl::StatusOr<Chip> chip;
  if (name != step.c.chip) chip = LoadChip(name = step.c.chip);
  return chip.ok() ? &*chip : nullptr;
}

// Also null for a chip from a file, which may since have changed.
const Chip* ChipOf(const StepView& step) {
  return HasExtension(step.c.chip, ".json") ? nullptr : AnyChipOf(step);
}

MaybeValue ChipSide(const StepView& step, int Chip::*side) {
  const Chip* chip = AnyChipOf(step);
  return chip != nullptr ? ValueOf(chip->*side) : std::nullopt;
}

MaybeValue CountConfigs(const StepView& step) {
  return ValueOf(std::ranges::count_if(
      step.traced.call.args.map(), [](const auto& arg) { return arg.first.ends_with(".type"); }));
}

MaybeValue L1Bytes(const StepView& step) {
  const Chip* chip = ChipOf(step);
  if (chip == nullptr || !step.traced.inferred.ok()) return std::nullopt;
  std::vector<std::optional<TensorSpec>> tensors = step.traced.call.inputs;
  tensors.emplace_back(step.traced.inferred->output);
  int64_t bytes = 0;
  for (const std::optional<TensorSpec>& tensor : tensors) {
    if (!tensor || tensor->memory.buffer != Buffer::kL1) continue;
    const absl::StatusOr<TensorSpec> placed = ResolvePlacement(*tensor, *chip);
    if (!placed.ok()) return std::nullopt;
    bytes += BytesPerBank(*placed, *chip);
  }
  return ValueOf(bytes);
}

// With no chip, every core is taken to exist.
bool IsPlaced(TensorSpec spec, const Chip* chip) {
  const absl::StatusOr<MemoryConfig> memory = ResolveShardShape(spec.memory, spec.shape);
  if (!memory.ok()) return false;
  spec.memory = *memory;
  if (chip != nullptr) return CheckPlacement(spec, *chip).ok();
  return CheckFormat(spec).ok() && CheckShardShape(spec).ok() && CheckShardCount(spec).ok();
}

MaybeValue IsValid(const StepView& step) {
  const TracedStep& traced = step.traced;
  const auto is_placed = [&](const std::optional<TensorSpec>& spec) {
    return !spec || IsPlaced(*spec, ChipOf(step));
  };
  return ValueOf(traced.inferred.ok() && CheckHostInputs(*traced.op, traced.call).ok() &&
                 std::ranges::all_of(traced.call.inputs, is_placed) &&
                 is_placed(traced.inferred->output));
}

// Of the first input, along the dims that `dim` names. With no `dim`, an op takes them all.
// `measure` gives what an h or a w counts as.
MaybeValue DimSize(const StepView& step, int64_t (*measure)(int64_t) = nullptr) {
  const Call& call = step.traced.call;
  const auto& args = step.traced.op->args;
  const auto arg = std::ranges::find(args, std::string_view("dim"), &ArgSpec::name);
  if (arg == args.end() || (arg->kind != ArgKind::kAxis && arg->kind != ArgKind::kAxes))
    return std::nullopt;
  const int rank = std::max(call.shape(0).rank(), 1);
  Dims sizes = call.shape(0).dims().Lifted(rank);
  for (int i = std::max(rank - 2, 0); i < rank && measure != nullptr; ++i) {
    sizes[i] = measure(sizes[i]);
  }
  const MaybeList axes = ListArgument(step.traced, "dim");
  if (!axes) return ValueOf(sizes.Product());
  double size = 1;
  for (const double axis : *axes) {
    if (axis < 0 || axis >= rank) return std::nullopt;
    size *= static_cast<double>(sizes[static_cast<int64_t>(axis)]);
  }
  return size;
}

MaybeValue DimPadded(const StepView& step) {
  if (step.traced.call.shape(0).rank() == 0) return ValueOf(false);
  return ValueOf(DimSize(step, [](int64_t size) { return RoundUp(size, kTileSide); }) !=
                 DimSize(step));
}

MaybeValue DimBytes(const StepView& step) {
  const MaybeValue tiles = DimSize(step, TilesFor);
  if (!tiles) return std::nullopt;
  return std::get<double>(*tiles) * static_cast<double>(TileBytes(step.traced.call.input(0).dtype));
}

MaybeValue SumLength(const StepView& step) {
  const auto& [op, call, inferred] = step.traced;
  return op->sums && inferred.ok() ? ValueOf(op->sums(call).length) : std::nullopt;
}

std::vector<Feature> StepFeatures() {
  const ValueType whole = {ValueKind::kWhole};
  const ValueType condition = {ValueKind::kCondition};
  return {
      {"op",
       "The step's op",
       {ValueKind::kWord, OpNames()},
       [](const StepView& s) { return MaybeValue(s.traced.op->name); }},
      {"family", "The op's family", FamilyNames(),
       [](const StepView& s) { return MaybeValue(s.traced.op->family); }},
      {"built_in", "Whether the op is written in C++, and is not a described one", condition,
       [](const StepView& s) { return ValueOf(s.traced.op->built_in); }},
      {"inputs", "How many inputs the step is given", whole,
       [](const StepView& s) { return CountInputs(s, [](const TensorSpec&) { return true; }); }},
      {"tiled_inputs", "How many of them are tiled", whole,
       [](const StepView& s) {
         return CountInputs(s, [](const TensorSpec& x) { return x.tiled(); });
       }},
      {"sharded_inputs", "How many of them are sharded", whole,
       [](const StepView& s) {
         return CountInputs(s, [](const TensorSpec& x) { return x.memory.sharded(); });
       }},
      {"same_dtype", "Whether all inputs have one dtype", condition,
       [](const StepView& s) { return ValueOf(InputsAgree(s, &TensorSpec::dtype)); }},
      {"same_layout", "Whether all inputs have one layout", condition,
       [](const StepView& s) { return ValueOf(InputsAgree(s, &TensorSpec::layout)); }},
      {"same_memory", "Whether all inputs have one memory config", condition, SameMemory},
      {"same_batch", "Whether all inputs of rank 3 or more have the same dims before h and w",
       condition, SameBatch},
      {"broadcast", "Whether some input's shape differs from the first's", condition,
       [](const StepView& s) { return ValueOf(!InputsAgree(s, &TensorSpec::shape)); }},
      {"uses_l1", "Whether an input is in L1, or the step asks for its output there", condition,
       UsesL1},
      {"l1_bytes", "The bytes that those tensors take in each L1 bank", whole, L1Bytes},
      {"expands", "Whether the output has more elements than some input", condition, Expands},
      {"keeps_memory", "Whether the step asks for no memory, or for its first input's", condition,
       KeepsMemory},
      {"keeps_shards", "Whether that holds, and the first input has local_shards", condition,
       [](const StepView& s) {
         return HasLocalShards(s.traced.call.input(0).memory) ? KeepsMemory(s) : ValueOf(false);
       }},
      {"keeps_dtype", "Whether the step asks for no dtype, or for its first input's", condition,
       [](const StepView& s) {
         const Call& call = s.traced.call;
         return ValueOf(!call.dtype || call.dtype == call.input(0).dtype);
       }},
      {"open_shards", "Whether the step asks for a sharded output, and leaves the shards to the op",
       condition,
       [](const StepView& s) {
         return ValueOf(s.traced.call.memory && s.traced.call.memory->open_shards());
       }},
      {"preallocated", "Whether the op is given tensors to write its outputs into", condition,
       [](const StepView& s) { return ValueOf(s.c.steps[s.index].preallocated.has_value()); }},
      {"configs", "How many configs the step has", whole, CountConfigs},
      {"largest_value", "About the largest magnitude in the case's data, up to 1e15", whole,
       LargestValue},
      {"finite_data", "Whether no input has an inf or a NaN", condition, FiniteData},
      {"dim_size", "The product of the first input's sizes along args.dim", whole,
       [](const StepView& s) { return DimSize(s); }},
      {"dim_padded", "Whether args.dim has h or w, and that is no multiple of 32", condition,
       DimPadded},
      {"dim_bytes", "The bytes in the tiles that one line along args.dim passes through", whole,
       DimBytes},
      {"sum_length", "The terms in each sum or product that the op forms, such as a matmul's K",
       whole, SumLength},
      {"valid", "Whether the call and the placement of its tensors are valid", condition, IsValid},
      {"steps", "How many steps the case has", whole,
       [](const StepView& s) { return ValueOf(s.c.steps.size()); }},
      {"chip", "The case's chip, whatever its grid", ChipNames(), ChipName},
      {"chip.columns", "The columns of the chip's grid of cores", whole,
       [](const StepView& s) { return ChipSide(s, &Chip::columns); }},
      {"chip.rows", "Its rows", whole, [](const StepView& s) { return ChipSide(s, &Chip::rows); }},
      {"shapes_only", "Whether the case moves no data", condition,
       [](const StepView& s) { return ValueOf(s.c.shapes_only); }},
      {"stale_memory", "Whether the case says what free memory holds", condition,
       [](const StepView& s) { return ValueOf(s.c.stale_memory.has_value()); }},
  };
}

void AddAll(std::vector<Feature>& features, std::vector<Feature> more,
            std::string_view prefix = "") {
  for (Feature& feature : more) {
    feature.name.insert(0, prefix);
    features.push_back(std::move(feature));
  }
}

std::vector<Feature> FeaturesWithoutPrefix() {
  std::vector<Feature> features = InputFeatures(0);
  AddAll(features, StepFeatures());
  AddAll(features, WindowFeatures());
  AddAll(features, ArgFeatures());
  AddAll(features, SizeFeatures());
  return features;
}

}  // namespace

const std::vector<Feature>& AllFeatures() {
  static Derived<std::vector<Feature>> all;
  return all.Get(AllOps().data(), [](const auto* /*earlier*/) {
    std::vector<Feature> features = FeaturesWithoutPrefix();
    AddAll(features, OutputFeatures(), "out.");
    for (size_t i = 0; i < kInputsWithPrefix; ++i) {
      AddAll(features, InputFeatures(i), Cat("in", i, "."));
    }
    return features;
  });
}

const Feature* FindFeature(std::string_view name) {
  const std::vector<Feature>& all = AllFeatures();
  const auto found = std::ranges::find(all, name, &Feature::name);
  return found == all.end() ? nullptr : &*found;
}

std::vector<FeatureEntry> ListFeatures() {
  std::vector<FeatureEntry> entries;
  for (const Feature& feature : FeaturesWithoutPrefix()) {
    const bool spells_words = !feature.type.words.empty() && feature.name != "op";
    entries.push_back({feature.name, spells_words
                                         ? Cat(feature.summary, ": ", Join(feature.type.words))
                                         : feature.summary});
  }
  return entries;
}

}  // namespace tilefuzz
