// The recipe for a tensor's values. The formulas are part of the case format (docs/cases.md): they
// use no libm call, and never change within a format version.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/tensor/dtype.h"
#include "core/tensor/packed_tensor.h"

namespace tilefuzz {

enum class DataKind : uint8_t { kUniform, kNormal, kConstant, kIndex, kSpecial, kValues, kSpiked };

constexpr std::array<std::string_view, 7> EnumNames(DataKind) {
  return {"uniform", "normal", "constant", "index", "special", "values", "spiked"};
}

// Seeds are below this, so that a reader which parses numbers as doubles keeps them whole.
inline constexpr int64_t kSeedLimit = int64_t{1} << 53;

struct Data {
  DataKind kind = DataKind::kUniform;
  int64_t seed = 0;
  double low = -1;  // Of kUniform, which draws from `low` to below `high`.
  double high = 1;
  bool whole = false;          // Whether kUniform rounds down to whole numbers, for exact sums.
  double value = 0;            // Of kConstant.
  std::vector<double> values;  // Of kValues: one for each element. Of kSpiked: the spikes.
  // kSpiked is uniform but for spikes at both ends of each line along `dims`, and at about `count`
  // places between. Dims that the tensor lacks are ignored.
  Dims dims;
  int64_t count = 0;

  friend bool operator==(const Data&, const Data&) = default;
  bool seeded() const {
    return kind != DataKind::kConstant && kind != DataKind::kIndex && kind != DataKind::kValues;
  }
};

inline Data UniformData(double low, double high) { return {.low = low, .high = high}; }
inline Data WholeData(double low, double high) { return {.low = low, .high = high, .whole = true}; }
inline Data ConstantData(double value) { return {.kind = DataKind::kConstant, .value = value}; }

// The seed of a tensor whose data names none.
int64_t SeedFromName(std::string_view tensor_name);

// The values, quantised to the dtype. The shape is within kMaxElementsWithValues.
PackedTensor MakePackedTensor(const Shape& shape, DType dtype, const Data& data);
HostTensor MakeTensor(const Shape& shape, DType dtype, const Data& data);

}  // namespace tilefuzz
