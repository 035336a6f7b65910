#include "core/case/data.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "core/tensor/number_format.h"
#include "core/tensor/tile.h"
#include "core/vectorized.h"

namespace tilefuzz {
namespace {

constexpr uint32_t Mix(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x85ebca6bU;
  x = (x ^ (x >> 13)) * 0xc2b2ae35U;
  return x ^ (x >> 16);
}

// Exactly bits / 2^32, with no conversion: from 2^20 on, doubles lie 2^-32 apart.
double FractionOf(uint32_t bits) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(0x1p20) | bits) - 0x1p20;
}

// A counter-based generator: any element can be computed without those before it.
class Stream {
 public:
  Stream(int64_t seed, uint32_t number)
      : key_(Mix(Mix(static_cast<uint32_t>(seed >> 32) + number + 1) ^
                 static_cast<uint32_t>(seed))) {}

  uint32_t Bits(int64_t i) const { return Mix(Mix(static_cast<uint32_t>(i)) + key_); }
  double Fraction(int64_t i) const { return FractionOf(Bits(i)); }

 private:
  uint32_t key_;
};

// Consecutive values that the dtype tells apart, for as long as it can.
double IndexValue(DType dtype, int64_t i) {
  switch (dtype) {
    case DType::kBfloat16:  // The integers up to 256, then every bfloat16 up to 2^40.
      i %= 256 + 32 * 128;
      return i < 256 ? static_cast<double>(i)
                     : FromBfloat16(static_cast<uint16_t>(0x4380 + i - 256));
    case DType::kFloat32:
      return static_cast<double>(i % (1 << 24));
    case DType::kBfloat8B:
      return static_cast<double>(i % 127 + 1);
    case DType::kBfloat4B:
      return static_cast<double>(i % 7 + 1);
    default:
      return static_cast<double>(i);
  }
}

std::array<double, 8> SpecialValues(DType dtype) {
  if (IsInteger(dtype)) {
    const auto lowest = static_cast<double>(LowestInteger(dtype));
    const auto highest = static_cast<double>(HighestInteger(dtype));
    return {0, 1, -1, lowest, highest, highest - 1, std::floor(highest / 2), 0x1p24 + 1};
  }
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kLargestBfloat16 = 0x1.fep127;
  return {0.0,      -0.0,      kLargestBfloat16, -kLargestBfloat16,
          0x1p-126, kInfinity, -kInfinity,       std::numeric_limits<double>::quiet_NaN()};
}

constexpr int kRun = 1024;

// Element i is finish(draw(i)), rounded as the dtype would round it by itself. Short loops over a
// run that stays in the cache are quicker than one, whose chain of dependent instructions is too
// long to overlap.
template <typename Drawing, typename Finish = std::identity>
void Fill(PackedTensor& tensor, Drawing draw, Finish finish = {}) {
  const DType dtype = tensor.dtype().value();
  alignas(64) std::array<decltype(draw(0)), kRun> drawn;
  const auto size = static_cast<int>(tensor.size());
  for (int first = 0; first < size; first += kRun) {
    const int count = std::min(kRun, size - first);
    // A counter as narrow as the hash gives twice the vector lanes.
    Vectorized([=, &drawn] {
      for (int i = 0; i < count; ++i) drawn[i] = draw(first + i);
    });
    const auto store_as = [&]<typename T>(T /*lane*/) {
      alignas(64) std::array<T, kRun> run;
      VectorizedFor(
          count, [finish, &drawn, &run](int64_t i) { run[i] = static_cast<T>(finish(drawn[i])); });
      PackElements(dtype, run.data(), count, tensor.bytes() + first * ElementBytes(dtype));
    };
    IsInteger(dtype) ? store_as(double{}) : store_as(float{});
  }
}

void FillUniform(DType dtype, const Data& data, PackedTensor& tensor) {
  const auto bits = [stream = Stream(data.seed, 0)](int64_t i) { return stream.Bits(i); };
  const auto uniform = [low = data.low, range = data.high - data.low](uint32_t drawn) {
    return low + range * FractionOf(drawn);
  };
  if (!data.whole && !IsInteger(dtype)) return Fill(tensor, bits, uniform);
  Fill(tensor, bits, [uniform](uint32_t drawn) { return std::floor(uniform(drawn)); });
}

// Four uniforms have mean 2 and variance 1/3.
void FillNormal(const Data& data, PackedTensor& tensor) {
  constexpr double kRootOfThree = 1.7320508075688772;
  const Stream a(data.seed, 0), b(data.seed, 1), c(data.seed, 2), d(data.seed, 3);
  Fill(tensor, [=](int64_t i) {
    return (a.Fraction(i) + b.Fraction(i) + c.Fraction(i) + d.Fraction(i) - 2) * kRootOfThree;
  });
}

// One element in eight is special; the rest are uniform in [-4, 4).
void FillSpecial(DType dtype, const Data& data, PackedTensor& tensor) {
  const Stream ordinary(data.seed, 0), choice(data.seed, 1);
  const std::array<double, 8> specials = SpecialValues(dtype);
  Fill(tensor, [=](int64_t i) {
    const uint32_t pick = choice.Bits(i) % 64;
    double value = 8 * ordinary.Fraction(i) - 4;
#pragma GCC unroll 8
    for (uint32_t n = 0; n < specials.size(); ++n) value = pick == n ? specials[n] : value;
    return value;
  });
}

void AddSpikes(const Data& data, PackedTensor& tensor) {
  const Shape& shape = tensor.shape();
  const DType dtype = tensor.dtype().value();
  const Dims strides = shape.dims().Strides();
  Dims axes;
  int64_t line = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const auto names_it = [&](int64_t dim) { return dim == axis || dim == axis - shape.rank(); };
    if (std::ranges::none_of(data.dims, names_it)) continue;
    axes.push_back(axis);
    line *= shape[axis];
  }
  const Stream place(data.seed, 1), choice(data.seed, 2);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    int64_t in_line = 0;
    for (const int64_t axis : axes)
      in_line = in_line * shape[axis] + i / strides[axis] % shape[axis];
    const bool is_end = in_line == 0 || in_line == line - 1;
    if (is_end || place.Fraction(i) * static_cast<double>(line) < static_cast<double>(data.count)) {
      const double spike = RoundTo(dtype, data.values[choice.Bits(i) % data.values.size()]);
      PackElements(dtype, &spike, 1, tensor.bytes() + i * ElementBytes(dtype));
    }
  }
}

}  // namespace

int64_t SeedFromName(std::string_view tensor_name) {
  uint32_t seed = 0;
  for (const char c : tensor_name) seed = seed * 31 + static_cast<unsigned char>(c);
  return seed;
}

PackedTensor MakePackedTensor(const Shape& shape, DType dtype, const Data& data) {
  PackedTensor tensor(shape, IsBlockFloat(dtype) ? DType::kFloat32 : dtype);
  switch (data.kind) {
    case DataKind::kUniform:
      FillUniform(dtype, data, tensor);
      break;
    case DataKind::kNormal:
      FillNormal(data, tensor);
      break;
    case DataKind::kConstant:
      Fill(tensor, [value = data.value](int64_t /*i*/) { return value; });
      break;
    case DataKind::kIndex:
      Fill(tensor, [dtype](int64_t i) { return IndexValue(dtype, i); });
      break;
    case DataKind::kSpecial:
      FillSpecial(dtype, data, tensor);
      break;
    case DataKind::kSpiked:
      FillUniform(dtype, data, tensor);
      AddSpikes(data, tensor);
      break;
    case DataKind::kValues:
      Fill(tensor, [&data](int64_t i) { return data.values.at(i); });
      break;
  }
  if (!IsBlockFloat(dtype)) return tensor;
  HostTensor blocks = std::move(tensor).unpacked();
  Quantize(dtype, blocks);
  return blocks;
}

HostTensor MakeTensor(const Shape& shape, DType dtype, const Data& data) {
  return MakePackedTensor(shape, dtype, data).unpacked();
}

}  // namespace tilefuzz
