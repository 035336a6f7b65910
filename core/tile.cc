#include "core/tile.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "core/number_format.h"

namespace tilefuzz {
namespace {

// A block-float tile starts with one exponent byte for each face row.
constexpr int64_t kFaceRows = kTileElements / kFaceSide;

// Where the n-th stored face row starts in an unpacked tile.
constexpr int64_t FaceRowStart(int64_t n) {
  const int64_t face = n / kFaceSide;
  return (face / 2 * kFaceSide + n % kFaceSide) * kTileSide + face % 2 * kFaceSide;
}

struct Bfloat16 {
  uint16_t bits;
};

template <typename To, typename From>
To ConvertElement(From value) {
  if constexpr (std::same_as<From, Bfloat16>) {
    return ConvertElement<To>(FromBfloat16(value.bits));
  } else if constexpr (std::same_as<To, Bfloat16>) {
    return {ToBfloat16(static_cast<float>(value))};
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    return static_cast<To>(CutToInteger(value));
  } else {
    return static_cast<To>(value);
  }
}

// Calls `visit` with a value of the type that stores one element.
template <typename Visit>
void WithStoredType(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::kBfloat16:
      return visit(Bfloat16{});
    case DType::kFloat32:
      return visit(float{});
    case DType::kUint32:
      return visit(uint32_t{});
    case DType::kInt32:
      return visit(int32_t{});
    case DType::kUint16:
      return visit(uint16_t{});
    case DType::kUint8:
      return visit(uint8_t{});
    case DType::kBfloat8B:
    case DType::kBfloat4B:
      throw std::domain_error("a block float has no row-major form");
  }
}

template <typename Stored, typename T>
void Store(const T* __restrict values, int64_t count, std::byte* __restrict bytes) {
  for (int64_t i = 0; i < count; ++i) {
    const auto stored = ConvertElement<Stored>(values[i]);
    std::memcpy(bytes + i * sizeof(Stored), &stored, sizeof(Stored));
  }
}

template <typename Stored, typename T>
void Load(const std::byte* __restrict bytes, int64_t count, T* __restrict values) {
  for (int64_t i = 0; i < count; ++i) {
    Stored stored;
    std::memcpy(&stored, bytes + i * sizeof(Stored), sizeof(Stored));
    values[i] = ConvertElement<T>(stored);
  }
}

template <typename T>
void PackBlocks(DType dtype, const Tile<T>& tile, uint8_t* bytes) {
  std::array<uint8_t, kTileElements> codes;
  for (int64_t n = 0; n < kFaceRows; ++n) {
    std::array<float, kBlockSize> block;
    std::copy_n(&tile[FaceRowStart(n)], kBlockSize, block.begin());
    bytes[n] = EncodeBlock(dtype, block.data(), &codes[n * kBlockSize]);
  }
  uint8_t* const stored = bytes + kFaceRows;
  if (dtype == DType::kBfloat8B) {
    std::ranges::copy(codes, stored);
    return;
  }
  for (int64_t i = 0; i < kTileElements / 2; ++i) stored[i] = codes[2 * i] | codes[2 * i + 1] << 4;
}

template <typename T>
void UnpackBlocks(DType dtype, const uint8_t* bytes, Tile<T>& tile) {
  std::array<uint8_t, kTileElements> nibbles;
  const uint8_t* codes = bytes + kFaceRows;
  if (dtype == DType::kBfloat4B) {
    for (int64_t i = 0; i < kTileElements / 2; ++i) {
      nibbles[2 * i] = codes[i] & 0xf;
      nibbles[2 * i + 1] = codes[i] >> 4;
    }
    codes = nibbles.data();
  }
  for (int64_t n = 0; n < kFaceRows; ++n) {
    std::array<float, kBlockSize> block;
    DecodeBlock(dtype, bytes[n], codes + n * kBlockSize, block.data());
    std::ranges::transform(block, &tile[FaceRowStart(n)], ConvertElement<T, float>);
  }
}

}  // namespace

template <Lane T>
void PackTile(DType dtype, const Tile<T>& tile, std::byte* bytes) {
  if (IsBlockFloat(dtype)) return PackBlocks(dtype, tile, reinterpret_cast<uint8_t*>(bytes));
  WithStoredType(dtype, [&]<typename Stored>(Stored) {
    for (int64_t n = 0; n < kFaceRows; ++n) {
      Store<Stored>(&tile[FaceRowStart(n)], kFaceSide, bytes + n * kFaceSide * sizeof(Stored));
    }
  });
}

template <Lane T>
void UnpackTile(DType dtype, const std::byte* bytes, Tile<T>& tile) {
  if (IsBlockFloat(dtype)) {
    return UnpackBlocks(dtype, reinterpret_cast<const uint8_t*>(bytes), tile);
  }
  WithStoredType(dtype, [&]<typename Stored>(Stored) {
    for (int64_t n = 0; n < kFaceRows; ++n) {
      Load<Stored>(bytes + n * kFaceSide * sizeof(Stored), kFaceSide, &tile[FaceRowStart(n)]);
    }
  });
}

template <Lane T>
void PackElements(DType dtype, const T* values, int64_t count, std::byte* bytes) {
  WithStoredType(dtype, [&]<typename Stored>(Stored) { Store<Stored>(values, count, bytes); });
}

template <Lane T>
void UnpackElements(DType dtype, const std::byte* bytes, int64_t count, T* values) {
  WithStoredType(dtype, [&]<typename Stored>(Stored) { Load<Stored>(bytes, count, values); });
}

template void PackTile(DType, const Tile<float>&, std::byte*);
template void PackTile(DType, const Tile<int64_t>&, std::byte*);
template void PackTile(DType, const Tile<double>&, std::byte*);
template void UnpackTile(DType, const std::byte*, Tile<float>&);
template void UnpackTile(DType, const std::byte*, Tile<int64_t>&);
template void UnpackTile(DType, const std::byte*, Tile<double>&);
template void PackElements(DType, const float*, int64_t, std::byte*);
template void PackElements(DType, const int64_t*, int64_t, std::byte*);
template void PackElements(DType, const double*, int64_t, std::byte*);
template void UnpackElements(DType, const std::byte*, int64_t, float*);
template void UnpackElements(DType, const std::byte*, int64_t, int64_t*);
template void UnpackElements(DType, const std::byte*, int64_t, double*);

}  // namespace tilefuzz
