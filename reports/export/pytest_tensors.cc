#include "reports/export/pytest_tensors.h"

#include <algorithm>
#include <cmath>

#include "core/tensor/number_format.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"

namespace tilefuzz::python {
namespace {

constexpr int64_t kMaxElementsListed = 16;
// As in the adapter, for tensors whose values do not matter.
constexpr int64_t kMaxElementsUploadedShapesOnly = 1 << 16;
constexpr int64_t kMaxElementsFilled = 1 << 26;

std::string TorchDType(DType dtype) {
  if (IsInteger(dtype)) return "dtype=torch.int64";
  return dtype == DType::kBfloat16 ? "dtype=torch.bfloat16" : "";
}

std::string Element(DType dtype, double value) {
  return IsInteger(dtype) ? Cat(static_cast<int64_t>(value)) : Float(value);
}

std::string Reshaped(const std::string& flat, const Shape& shape) {
  return shape.rank() == 1 ? flat : Cat(flat, ".reshape(", shape, ")");
}

std::string Constant(const TensorSpec& spec, double value) {
  const std::string shape = ToString(spec.shape);
  const std::string dtype = TorchDType(spec.dtype);
  if (value == 1) return Invoke("torch.ones", {shape, dtype});
  if (value == 0 && !std::signbit(value)) return Invoke("torch.zeros", {shape, dtype});
  return Invoke("torch.full", {shape, Element(spec.dtype, value), dtype});
}

std::string Listed(const TensorSpec& spec, const Data& data) {
  const HostValues values = MakeTensor(spec.shape, spec.dtype, data).values;
  Lines elements;
  elements.reserve(values.size());
  for (const double value : values) elements.push_back(Element(spec.dtype, value));
  if (std::ranges::count(elements, elements[0]) == std::ssize(values)) {
    return Constant(spec, values[0]);
  }
  const std::string list = Cat("[", Join(elements), "]");
  return Reshaped(Invoke("torch.tensor", {list, TorchDType(spec.dtype)}), spec.shape);
}

std::string Counting(const TensorSpec& spec) {
  const int64_t count = spec.shape.elements();
  const std::string positions = Reshaped(Cat("torch.arange(", count, ")"), spec.shape);
  switch (spec.dtype) {
    case DType::kBfloat16:
      return count <= 257 ? positions + ".bfloat16()" : Cat("distinct_bfloat16(", spec.shape, ")");
    case DType::kFloat32:
      return count <= 1 << 24 ? positions + ".float()" : Cat("(", positions, " % 2**24).float()");
    case DType::kBfloat8B:
      return positions + " % 127 + 1.0";
    case DType::kBfloat4B:
      return positions + " % 7 + 1.0";
    default:
      return count <= HighestInteger(spec.dtype) ? positions : WrapInto(spec.dtype, positions);
  }
}

std::string Specials(DType dtype) {
  if (!IsInteger(dtype)) {
    return R"([0.0, -0.0, 255 * 2.0**120, -255 * 2.0**120, 2.0**-126, float("inf"), )"
           R"(float("-inf"), float("nan")])";
  }
  const int64_t high = HighestInteger(dtype);
  return ToString(Dims{0, 1, -1, LowestInteger(dtype), high, high - 1, high / 2, (1 << 24) + 1});
}

// In float64, and not yet rounded to the dtype.
std::string RandomValues(const TensorSpec& spec, const Data& data) {
  const std::string shape = ToString(spec.shape);
  const std::string seed = Cat("seed=", data.seed);
  if (data.kind == DataKind::kNormal) return Invoke("normal", {shape, seed});
  if (data.kind == DataKind::kSpecial) {
    return Invoke("with_specials", {shape, Specials(spec.dtype), seed});
  }
  std::string uniform = Cat(Invoke("uniform", {shape, Float(data.low), Float(data.high), seed}),
                            data.whole || IsInteger(spec.dtype) ? ".floor()" : "");
  if (data.kind != DataKind::kSpiked) return uniform;
  Lines spikes(data.values.size());
  std::ranges::transform(data.values, spikes.begin(), Number);
  return Invoke("with_spikes", {uniform, Cat("[", Join(spikes), "]"), Cat("count=", data.count),
                                Cat("dims=", data.dims), seed});
}

std::string Rounded(DType dtype, const Data& data, const std::string& drawn) {
  if (IsBlockFloat(dtype)) {
    return Invoke("block_float", {drawn, Cat("magnitude_bits=", MagnitudeBits(dtype))});
  }
  if (!IsInteger(dtype)) return drawn + (dtype == DType::kBfloat16 ? ".bfloat16()" : ".float()");
  const bool in_range = data.kind == DataKind::kUniform && data.low < data.high &&
                        data.low >= static_cast<double>(LowestInteger(dtype)) &&
                        data.high <= static_cast<double>(HighestInteger(dtype));
  return in_range ? drawn + ".long()" : WrapInto(dtype, drawn);
}

// The torch tensor of an input's values as its dtype stores them: bfloat16, float32 or int64.
std::string TorchValues(const TensorSpec& spec, const Data& data) {
  if (spec.shape.elements() == 0) return Constant(spec, 0);
  if (data.kind == DataKind::kConstant) {
    return Constant(spec, MakeTensor({1}, spec.dtype, data).values[0]);
  }
  if (data.kind == DataKind::kIndex) return Counting(spec);
  if (data.kind == DataKind::kValues || spec.shape.elements() <= kMaxElementsListed) {
    return Listed(spec, data);
  }
  return Rounded(spec.dtype, data, RandomValues(spec, data));
}

std::string Cores(const Grid& grid) {
  Lines rectangles;
  rectangles.reserve(grid.size());
  for (const CoreRange& r : grid) {
    rectangles.push_back(Cat("(", r.x0, ", ", r.y0, ", ", r.x1, ", ", r.y1, ")"));
  }
  return Invoke("cores", rectangles);
}

std::string OrientationName(Orientation orientation) {
  return "ttnn.ShardOrientation." + Upper(NameOf(orientation));
}

// TTNN's own function for `shard_from`, which takes only some grids and no DRAM.
std::optional<std::string> CreatedConfig(const MemoryConfig& memory, const Shape& shape) {
  if (!memory.shard_from || memory.buffer != Buffer::kL1 || memory.strategy == Strategy::kNd) {
    return std::nullopt;
  }
  std::string grid = Cores(memory.grid);
  const bool divides = memory.shard_from == ShardFrom::kDivide;
  if (divides) {
    if (memory.grid.size() != 1 || memory.grid[0].x0 + memory.grid[0].y0 != 0) return std::nullopt;
    grid = Cat("ttnn.CoreGrid(x=", memory.grid[0].columns(), ", y=", memory.grid[0].rows(), ")");
  }
  return Invoke("ttnn.create_sharded_memory_config",
                {ToString(shape), "core_grid=" + grid,
                 "strategy=ttnn.ShardStrategy." + Upper(NameOf(memory.strategy)),
                 "orientation=" + OrientationName(memory.orientation),
                 divides ? "" : "use_height_and_width_as_shard_shape=True"});
}

absl::StatusOr<std::string> ShardedConfig(const MemoryConfig& asked, const Shape& shape) {
  if (asked.open_shards()) {
    return Invoke("ttnn.MemoryConfig",
                  {StrategyName(asked.strategy), "ttnn.BufferType." + Upper(NameOf(asked.buffer))});
  }
  if (std::optional<std::string> created = CreatedConfig(asked, shape)) return *created;
  ASSIGN_OR_RETURN(const MemoryConfig memory, ResolveShardShape(asked, shape));
  const std::string buffer = "ttnn.BufferType." + Upper(NameOf(memory.buffer));
  const std::string grid = Cores(memory.grid);
  const std::string shard = ToString(memory.shard_shape);
  const std::string orientation = OrientationName(memory.orientation);
  if (memory.strategy == Strategy::kNd) {
    const Lines spec = {Invoke("ttnn.Shape", {shard}), grid, orientation};
    return Invoke("ttnn.MemoryConfig", {buffer, Invoke("ttnn.NdShardSpec", spec)});
  }
  return Invoke("ttnn.MemoryConfig", {StrategyName(memory.strategy), buffer,
                                      Invoke("ttnn.ShardSpec", {grid, shard, orientation})});
}

// TTNN hands torch's signed types over bit for bit.
std::string_view ToSignedType(DType dtype) {
  if (!IsInteger(dtype)) return "";
  return dtype == DType::kUint8 ? ".byte()" : dtype == DType::kUint16 ? ".short()" : ".int()";
}

std::string FromTorch(const Input& input, const std::string& values, const std::string& config) {
  const TensorSpec& spec = input.spec;
  const bool has_pad_value = spec.tiled() && input.padding != 0;
  const std::string memory = config.empty() ? "" : "memory_config=" + config;
  if (has_pad_value && IsBlockFloat(spec.dtype) && spec.shape.width() % kBlockSize != 0 &&
      spec.shape.elements() > 0) {
    const std::string padded =
        Invoke("pad_block_float", {values, DTypeName(spec.dtype), Float(input.padding)});
    return config.empty() ? padded : Invoke("ttnn.to_device", {padded, "device", memory});
  }
  return Invoke("ttnn.from_torch", {Cat(values, ToSignedType(spec.dtype)), DTypeName(spec.dtype),
                                    "layout=" + LayoutName(spec.layout),
                                    has_pad_value ? "pad_value=" + Float(input.padding) : "",
                                    config.empty() ? "" : "device=device", memory});
}

// Allocation does not detect a missing core; only a write does.
bool CanAllocate(const TensorSpec& spec, const Chip& chip) {
  const CoreRange all = chip.BankGrid(spec.memory.buffer);
  return !spec.memory.on_host() && CheckFormat(spec).ok() &&
         std::ranges::all_of(spec.memory.grid,
                             [&](const CoreRange& r) { return r.x1 <= all.x1 && r.y1 <= all.y1; });
}

}  // namespace

absl::StatusOr<Placement> Place(const MemoryConfig& memory, const Shape& shape,
                                const std::string& variable) {
  if (memory.on_host()) {
    if (memory.sharded()) return Invalid("TTNN has no way to shard a host tensor");
    return Placement();
  }
  if (!memory.sharded()) {
    return Placement{.config = Cat("ttnn.", Upper(NameOf(memory.buffer)), "_MEMORY_CONFIG")};
  }
  ASSIGN_OR_RETURN(const std::string config, ShardedConfig(memory, shape));
  return Placement{{Cat(variable, " = ", config)}, variable};
}

absl::StatusOr<Upload> WriteUpload(const Input& input, const Variables& variables, bool shapes_only,
                                   const Chip& chip) {
  const TensorSpec& spec = input.spec;
  ASSIGN_OR_RETURN(const Placement placement, Place(spec.memory, spec.shape, variables.memory));
  Upload upload = {.transfer = placement.statements};
  if (shapes_only && spec.shape.elements() > kMaxElementsUploadedShapesOnly) {
    if (CanAllocate(spec, chip)) {
      const Lines arguments = {Cat("ttnn.Shape(", spec.shape, ")"), DTypeName(spec.dtype),
                               LayoutName(spec.layout), "device", placement.config};
      upload.transfer +=
          {Cat(variables.ttnn, " = ", Invoke("ttnn.allocate_tensor_on_device", arguments))};
      return upload;
    }
    if (PaddedShapeOf({spec.shape, spec.dtype, spec.layout}).elements() > kMaxElementsFilled) {
      return Invalid(spec.shape, " cannot be allocated without data, and is too large to fill");
    }
  }
  upload.values = {
      Cat(variables.torch, " = ", TorchValues(spec, shapes_only ? ConstantData(0) : input.data))};
  upload.transfer +=
      {Cat(variables.ttnn, " = ", FromTorch(input, variables.torch, placement.config))};
  return upload;
}

}  // namespace tilefuzz::python
