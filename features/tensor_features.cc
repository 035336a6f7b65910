#include "features/tensor_features.h"

#include <algorithm>

#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "features/data_features.h"

namespace tilefuzz {
namespace {

// What is known of a tensor: everything of an input, and of the output its shape and what the step
// asks for.
struct Known {
  const TensorSpec* spec = nullptr;
  std::optional<DType> dtype;
  std::optional<Layout> layout;
  const MemoryConfig* memory = nullptr;
  const StepView* step = nullptr;
  std::optional<size_t> input;  // Which of the step's it is.
};

Known KnownOfInput(const StepView& step, size_t input) {
  if (!step.traced.call.Has(input)) return {};
  const TensorSpec& spec = step.traced.call.input(input);
  return {&spec, spec.dtype, spec.layout, &spec.memory, &step, input};
}

Known KnownOfOutput(const StepView& step) {
  const Call& call = step.traced.call;
  Known known = {.dtype = call.dtype, .step = &step};
  if (step.traced.inferred.ok()) known.spec = &step.traced.inferred->output;
  if (step.traced.op->built_in && call.args.Has("layout"))
    known.layout = FromName<Layout>(call.args.Word("layout"));
  if (call.memory) known.memory = &*call.memory;
  return known;
}

bool HasCores(const MemoryConfig& memory) {
  const auto is_rectangle = [](const CoreRange& r) { return r.x0 <= r.x1 && r.y0 <= r.y1; };
  return memory.sharded() && !memory.grid.empty() && std::ranges::all_of(memory.grid, is_rectangle);
}

bool IsSharded(const Known& t) { return t.memory != nullptr && HasCores(*t.memory); }

TensorSpec Resolved(TensorSpec spec) {
  spec.memory = WithShardShape(spec.memory, spec.shape);
  return spec;
}

MaybeValue FromEnd(const Dims& dims, int position) {
  return dims.size() >= position ? ValueOf(dims[-position]) : std::nullopt;
}

MaybeValue InBytes(const MaybeValue& elements, const Known& t) {
  if (!elements || !t.dtype) return std::nullopt;
  return std::get<double>(*elements) * static_cast<double>(ElementBytes(*t.dtype));
}

MaybeValue ShardSide(const Known& t, int position) {
  if (!IsSharded(t)) return std::nullopt;
  if (t.spec == nullptr) return FromEnd(t.memory->shard_shape, position);
  return FromEnd(WithShardShape(*t.memory, t.spec->shape).shard_shape, position);
}

// Each Of... below makes a reader from a function of one part of a tensor, which may be unknown.
using Reader = std::function<MaybeValue(const Known&)>;

Reader OfShape(MaybeValue (*read)(const Shape&)) {
  return [read](const Known& t) { return t.spec != nullptr ? read(t.spec->shape) : std::nullopt; };
}

// Of an output, it takes the reference's dtype and layout where the step asks for none.
Reader OfSpec(MaybeValue (*read)(const TensorSpec&)) {
  return
      [read](const Known& t) { return t.spec != nullptr ? read(Resolved(*t.spec)) : std::nullopt; };
}

Reader OfPaddedSpec(MaybeValue (*read)(const TensorSpec&)) {
  return [of_spec = OfSpec(read)](const Known& t) { return t.layout ? of_spec(t) : std::nullopt; };
}

Reader OfDType(MaybeValue (*read)(DType)) {
  return [read](const Known& t) { return t.dtype ? read(*t.dtype) : std::nullopt; };
}

Reader OfMemory(MaybeValue (*read)(const MemoryConfig&)) {
  return [read](const Known& t) { return t.memory != nullptr ? read(*t.memory) : std::nullopt; };
}

Reader OfSharding(MaybeValue (*read)(const MemoryConfig&)) {
  return [read](const Known& t) { return IsSharded(t) ? read(*t.memory) : std::nullopt; };
}

Reader OfShards(MaybeValue (*read)(const TensorSpec&)) {
  return [read](const Known& t) -> MaybeValue {
    if (t.spec == nullptr || !IsSharded(t)) return std::nullopt;
    const TensorSpec spec = Resolved(*t.spec);
    return CheckShardShape(spec).ok() ? read(spec) : std::nullopt;
  };
}

Reader OfSupplied(MaybeValue (*read)(const Input&)) {
  return [read](const Known& t) -> MaybeValue {
    if (!t.input) return std::nullopt;
    const Case& c = t.step->c;
    const Input* const supplied = c.FindTensor(c.steps[t.step->index].inputs[*t.input]);
    return supplied != nullptr ? read(*supplied) : std::nullopt;
  };
}

Reader OfValues(ValueClass counted) {
  return [counted](const Known& t) -> MaybeValue {
    if (t.spec == nullptr) return std::nullopt;
    return t.input ? CountInInput(*t.step, *t.input, counted) : CountInOutput(*t.step, counted);
  };
}

MaybeValue Extent(const Grid& grid, int CoreRange::*first, int CoreRange::*last) {
  return ValueOf(std::ranges::max(grid, {}, last).*last - std::ranges::min(grid, {}, first).*first +
                 1);
}

MaybeValue HasOrigin(const MemoryConfig& memory) {
  return ValueOf(
      std::ranges::any_of(memory.grid, [](const CoreRange& r) { return r.x0 == 0 && r.y0 == 0; }));
}

MaybeValue Tiles(const TensorSpec& spec) {
  return spec.tiled() ? ValueOf(PageGridOf(spec).pages()) : std::nullopt;
}

MaybeValue TiledBytes(const TensorSpec& spec) {
  const PageGrid tiles = PageGridOf({spec.shape, spec.dtype});
  return ValueOf(SaturatingProduct(tiles.pages(), tiles.page_bytes));
}

MaybeValue Uneven(const TensorSpec& spec) {
  // Rows are padded to whole shards, so a short last piece does not show in the count of pages.
  const bool short_piece = !spec.tiled() && PaddedShapeOf(spec).width() != spec.shape.width();
  return ValueOf(short_piece || ShardCutOf(spec).uneven());
}

MaybeValue SpareCores(const TensorSpec& spec) {
  return ValueOf(
      std::max<int64_t>(0, CoreCount(spec.memory.grid) - ShardCutOf(spec).shard_count()));
}

MaybeValue TileAligned(const Shape& shape) {
  return ValueOf(shape.height() % kTileSide == 0 && shape.width() % kTileSide == 0);
}

MaybeValue DirtyPadding(const Input& input) {
  return ValueOf(input.padding != 0 &&
                 PaddedShapeOf(Resolved(input.spec)).elements() > input.spec.shape.elements());
}

MaybeValue ShardsAlong(const TensorSpec& spec, int position) {
  return FromEnd(ShardCutOf(spec).shards.Lifted(2), position);
}

struct Row {
  std::string_view name;
  std::string_view summary;
  ValueType type;
  Reader read;
};

const ValueType kWhole = {ValueKind::kWhole};
const ValueType kCondition = {ValueKind::kCondition};

std::vector<Row> ShapeRows() {
  const Reader width = OfShape([](const Shape& s) { return FromEnd(s.dims(), 1); });
  const Reader elements = OfShape([](const Shape& s) { return ValueOf(s.elements()); });
  return {
      {"rank", "The number of logical dims", kWhole,
       OfShape([](const Shape& s) { return ValueOf(s.rank()); })},
      {"h", "The logical dim before the last; missing below rank 2", kWhole,
       OfShape([](const Shape& s) { return FromEnd(s.dims(), 2); })},
      {"w", "The last logical dim; missing at rank 0", kWhole, width},
      {"batch", "The product of the dims before h and w", kWhole,
       OfShape([](const Shape& s) { return ValueOf(s.planes()); })},
      {"rows", "The product of all dims but the last", kWhole,
       OfShape([](const Shape& s) { return ValueOf(s.rows()); })},
      {"elements", "The product of all dims", kWhole, elements},
      {"tile_aligned", "Whether h and w are both multiples of 32", kCondition,
       OfShape(TileAligned)},
      {"empty", "Whether a dim is 0", kCondition,
       OfShape([](const Shape& s) { return ValueOf(s.elements() == 0); })},
      {"row_bytes", "The bytes in w elements, counting 2 for a block float's", kWhole,
       [width](const Known& t) { return InBytes(width(t), t); }},
      {"bytes", "The bytes in all elements, likewise", kWhole,
       [elements](const Known& t) { return InBytes(elements(t), t); }},
  };
}

std::vector<Row> FormatRows() {
  return {
      {"dtype", "The element type", TypeOfEnum<DType>(),
       OfDType([](DType dtype) { return ValueOf(dtype); })},
      {"integer", "Whether the dtype is an integer", kCondition,
       OfDType([](DType dtype) { return ValueOf(IsInteger(dtype)); })},
      {"block_float", "Whether the dtype is bfloat8_b or bfloat4_b", kCondition,
       OfDType([](DType dtype) { return ValueOf(IsBlockFloat(dtype)); })},
      {"element_bytes", "The bytes in one element, counting 2 for a block float's", kWhole,
       OfDType([](DType dtype) { return ValueOf(ElementBytes(dtype)); })},
      {"layout", "Tiles or rows", TypeOfEnum<Layout>(),
       [](const Known& t) { return t.layout ? ValueOf(*t.layout) : std::nullopt; }},
      {"padded_h", "h in the padded shape", kWhole,
       OfPaddedSpec([](const TensorSpec& s) { return FromEnd(PaddedShapeOf(s).dims(), 2); })},
      {"padded_w", "w in the padded shape", kWhole,
       OfPaddedSpec([](const TensorSpec& s) { return FromEnd(PaddedShapeOf(s).dims(), 1); })},
      {"tiles", "The number of tiles; missing if row-major", kWhole, OfPaddedSpec(Tiles)},
      {"tiled_bytes", "The bytes that it takes as tiles, whatever its layout", kWhole,
       OfSpec(TiledBytes)},
      {"pages", "The number of pages: tiles, rows, or shard-wide pieces of rows", kWhole,
       OfSpec([](const TensorSpec& s) { return ValueOf(PageGridOf(s).pages()); })},
      {"page_bytes", "The bytes in one page", kWhole,
       OfSpec([](const TensorSpec& s) { return ValueOf(PageGridOf(s).page_bytes); })},
  };
}

std::vector<Row> DataRows() {
  return {
      {"padding",
       "What the padding holds, if the case supplies the tensor",
       {ValueKind::kReal},
       OfSupplied([](const Input& input) { return ValueOf(input.padding); })},
      {"data", "The kind of data, if the case supplies the tensor", TypeOfEnum<DataKind>(),
       OfSupplied([](const Input& input) { return ValueOf(input.data.kind); })},
      {"dirty_padding", "Whether the case supplies the tensor with padding that is not 0",
       kCondition, OfSupplied(DirtyPadding)},
      {"all_positive", "Whether the case supplies data that can only be above 0", kCondition,
       OfSupplied([](const Input& input) { return ValueOf(OneSigned(input.data, 1)); })},
      {"all_negative", "Whether the case supplies data that can only be below 0", kCondition,
       OfSupplied([](const Input& input) { return ValueOf(OneSigned(input.data, -1)); })},
      {"zeros", "How many of its values are 0", kWhole, OfValues(ValueClass::kZero)},
      {"negatives", "How many are below 0", kWhole, OfValues(ValueClass::kNegative)},
      {"non_finite", "How many are inf or NaN", kWhole, OfValues(ValueClass::kNonFinite)},
  };
}

std::vector<Row> PlacementRows() {
  using Config = const MemoryConfig&;
  return {
      {"buffer", "Which memory holds the tensor", TypeOfEnum<Buffer>(),
       OfMemory([](Config m) { return ValueOf(m.buffer); })},
      {"strategy", "How it is spread over banks", TypeOfEnum<Strategy>(),
       OfMemory([](Config m) { return ValueOf(m.strategy); })},
      {"local_shards", "Whether it is height-, width- or block-sharded in L1", kCondition,
       OfMemory([](Config m) { return ValueOf(HasLocalShards(m)); })},
      {"orientation", "The order in which shards are dealt to cores", TypeOfEnum<Orientation>(),
       OfSharding([](Config m) { return ValueOf(m.orientation); })},
      {"cores", "The cores in the shard grid", kWhole,
       OfSharding([](Config m) { return ValueOf(CoreCount(m.grid)); })},
      {"grid_w", "The columns of the rectangle around the shard grid", kWhole,
       OfSharding([](Config m) { return Extent(m.grid, &CoreRange::x0, &CoreRange::x1); })},
      {"grid_h", "The rows of the rectangle around the shard grid", kWhole,
       OfSharding([](Config m) { return Extent(m.grid, &CoreRange::y0, &CoreRange::y1); })},
      {"grid_at_origin", "Whether the shard grid has core (0, 0)", kCondition,
       OfSharding(HasOrigin)},
      {"last_column", "The greatest x of a core in the shard grid", kWhole,
       OfSharding(
           [](Config m) { return ValueOf(std::ranges::max(m.grid, {}, &CoreRange::x1).x1); })},
      {"last_row", "The greatest y of a core in the shard grid", kWhole, OfSharding([](Config m) {
         return ValueOf(std::ranges::max(m.grid, {}, &CoreRange::y1).y1);
       })},
      {"shard_h", "A shard's height in elements", kWhole,
       [](const Known& t) { return ShardSide(t, 2); }},
      {"shard_w", "A shard's width in elements", kWhole,
       [](const Known& t) { return ShardSide(t, 1); }},
      {"shard_row_bytes", "The bytes in shard_w elements", kWhole,
       [](const Known& t) { return InBytes(ShardSide(t, 1), t); }},
      {"shard_rank", "The number of dims in the shard shape", kWhole,
       OfShards([](const TensorSpec& s) { return ValueOf(s.memory.shard_shape.size()); })},
      {"shard_pages", "The number of pages in a whole shard", kWhole,
       OfShards([](const TensorSpec& s) { return ValueOf(ShardCutOf(s).pages_per_shard()); })},
      {"shards", "The number of shards", kWhole,
       OfShards([](const TensorSpec& s) { return ValueOf(ShardCutOf(s).shard_count()); })},
      {"shards_down", "How many shards the height is cut into", kWhole,
       OfShards([](const TensorSpec& s) { return ShardsAlong(s, 2); })},
      {"shards_across", "How many shards the width is cut into", kWhole,
       OfShards([](const TensorSpec& s) { return ShardsAlong(s, 1); })},
      {"uneven", "Whether the last shard along some dim is short", kCondition, OfShards(Uneven)},
      {"spare_cores", "The cores of the grid that get no shard", kWhole, OfShards(SpareCores)},
      {"surplus_shards", "Whether some shard has no core, which is invalid", kCondition,
       OfShards([](const TensorSpec& s) { return ValueOf(!CheckShardCount(s).ok()); })},
  };
}

std::vector<Feature> FeaturesOf(const std::function<Known(const StepView&)>& known) {
  const auto dims = [known](const StepView& step) -> MaybeList {
    const TensorSpec* spec = known(step).spec;
    if (spec == nullptr) return std::nullopt;
    return std::vector<double>(spec->shape.dims().begin(), spec->shape.dims().end());
  };
  std::vector<Feature> features = {
      {"shape", "The logical dims, as in shape[0] or shape[-1]", {ValueKind::kList}, {}, dims}};
  for (const std::vector<Row>& rows : {ShapeRows(), FormatRows(), DataRows(), PlacementRows()}) {
    for (const Row& row : rows) {
      features.push_back({std::string(row.name), std::string(row.summary), row.type,
                          [known, read = row.read](const StepView& s) { return read(known(s)); }});
    }
  }
  return features;
}

}  // namespace

std::vector<Feature> InputFeatures(size_t input) {
  return FeaturesOf([input](const StepView& step) { return KnownOfInput(step, input); });
}

std::vector<Feature> OutputFeatures() { return FeaturesOf(KnownOfOutput); }

bool HasLocalShards(const MemoryConfig& memory) {
  return memory.buffer == Buffer::kL1 && memory.sharded() && memory.strategy != Strategy::kNd;
}

std::string InputPrefix(size_t input) { return input == 0 ? "" : Cat("in", input, "."); }

MemoryConfig WithShardShape(const MemoryConfig& memory, const Shape& shape) {
  return HasCores(memory) ? ResolveShardShape(memory, shape).value_or(memory) : memory;
}

}  // namespace tilefuzz
