#include "core/tensor/tile.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "core/tensor/block_float.h"
#include "core/tensor/number_format.h"
#include "core/vectorized.h"

namespace tilefuzz {
namespace {

constexpr int64_t kFaceRows = kTileElements / kFaceSide;
constexpr Patch kWholeTile = {kTileSide, kTileSide, kTileSide};

struct Bfloat16 {
  uint16_t bits;
};

template <typename To, typename From>
To ConvertElement(From value) {
  if constexpr (std::same_as<From, Bfloat16>) {
    return ConvertElement<To>(FromBfloat16(value.bits));
  } else if constexpr (std::same_as<To, Bfloat16> && std::same_as<From, double>) {
    return {TruncateToBfloat16(static_cast<float>(value))};  // The host has rounded it.
  } else if constexpr (std::same_as<To, Bfloat16>) {
    return {ToBfloat16(static_cast<float>(value))};
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    return static_cast<To>(TruncateToInteger(value));
  } else {
    return static_cast<To>(value);
  }
}

// Calls `visit` with a value of the type that stores one element.
template <typename Visit>
void WithStoredType(DType dtype, const Visit& visit) {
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
using FaceRow = std::array<T, kFaceSide>;

// A format says how the n-th face row of a tile is stored. This one stores each element separately,
// so padding cannot affect data.
template <typename Stored>
struct ElementFormat {
  static constexpr int64_t kElementBytes = sizeof(Stored);
  static constexpr int64_t kRowBytes = kFaceSide * kElementBytes;

  // Up to a face row. It takes two moves of a fixed size, which overlap, in place of a call.
  template <int kCount = kFaceSide>
  static void Copy(const std::byte* from, int count, std::byte* to) {
    if constexpr (kCount > 0) {
      if (count < kCount) return Copy<kCount / 2>(from, count, to);
      std::memcpy(to, from, kCount * kElementBytes);
      if constexpr (kCount < kFaceSide) {
        const int64_t last = (count - kCount) * kElementBytes;
        std::memcpy(to + last, from + last, kCount * kElementBytes);
      }
    }
  }

  template <typename T>
  void Pack(const T* values, int64_t n, std::byte* tile) const {
    Store<Stored>(values, kFaceSide, tile + n * kRowBytes);
  }
  template <typename T>
  void Unpack(const std::byte* tile, int64_t n, T* values) const {
    Load<Stored>(tile + n * kRowBytes, kFaceSide, values);
  }
  void Fill(double value, std::byte* tile) const {
    const auto stored = ConvertElement<Stored>(value);
    for (int64_t i = 0; i < kTileElements; ++i) {
      std::memcpy(tile + i * sizeof(Stored), &stored, sizeof(Stored));
    }
  }
};

// The tile starts with an exponent byte for each face row. The codes follow, low nibble first.
template <DType kDType>
struct BlockFormat {
  static constexpr int64_t kRowBytes = TileBytes(kDType) / kFaceRows - 1;

  template <typename T>
  void Pack(const T* values, int64_t n, std::byte* tile) const {
    BlockValues floats;
    for (int i = 0; i < kBlockSize; ++i) floats[i] = static_cast<float>(values[i]);
    const EncodedBlock block = EncodeBlock(kDType, floats);
    std::array<uint8_t, kBlockSize> codes;
    for (int i = 0; i < kBlockSize; ++i) codes[i] = static_cast<uint8_t>(block.codes[i]);
    if constexpr (kDType == DType::kBfloat4B) {
      const auto pairs = std::bit_cast<std::array<uint16_t, kRowBytes>>(codes);
      for (int i = 0; i < kRowBytes; ++i) codes[i] = static_cast<uint8_t>(pairs[i] | pairs[i] >> 4);
    }
    tile[n] = static_cast<std::byte>(block.exponent);
    std::memcpy(tile + kFaceRows + n * kRowBytes, codes.data(), kRowBytes);
  }

  template <typename T>
  void Unpack(const std::byte* tile, int64_t n, T* values) const {
    std::array<uint32_t, 4> words{};
    std::memcpy(words.data(), tile + kFaceRows + n * kRowBytes, kRowBytes);
    EncodedBlock block;
    block.exponent = static_cast<uint32_t>(tile[n]);
    constexpr int kCodeBits = MagnitudeBits(kDType) + 1;
    for (int i = 0; i < kBlockSize; ++i) {
      const int bit = i * kCodeBits;
      const uint32_t word =
          bit < 64 ? (bit < 32 ? words[0] : words[1]) : (bit < 96 ? words[2] : words[3]);
      block.codes[i] = (word >> bit % 32) & ((1U << kCodeBits) - 1);
    }
    const BlockValues floats = DecodeBlock(kDType, block);
    for (int i = 0; i < kBlockSize; ++i) values[i] = ConvertElement<T>(floats[i]);
  }

  void Fill(double value, std::byte* tile) const {
    FaceRow<double> row;
    row.fill(value);
    Pack(row.data(), 0, tile);
    std::fill_n(tile, kFaceRows, tile[0]);
    for (int64_t n = 1; n < kFaceRows; ++n) {
      std::memcpy(tile + kFaceRows + n * kRowBytes, tile + kFaceRows, kRowBytes);
    }
  }
};

// These call `visit` with the dtype's format, compiled for the processor's widest vectors.
template <typename Visit>
void WithBlockFormat(DType dtype, const Visit& visit) {
  const auto run = [&](auto format) { Vectorized([&visit, format] { Visit{visit}(format); }); };
  dtype == DType::kBfloat8B ? run(BlockFormat<DType::kBfloat8B>())
                            : run(BlockFormat<DType::kBfloat4B>());
}

template <typename Visit>
void WithElementFormat(DType dtype, const Visit& visit) {
  WithStoredType(dtype, [&]<typename Stored>(Stored) {
    Vectorized([&visit] { Visit{visit}(ElementFormat<Stored>()); });
  });
}

template <typename Visit>
void WithFormat(DType dtype, const Visit& visit) {
  IsBlockFloat(dtype) ? WithBlockFormat(dtype, visit) : WithElementFormat(dtype, visit);
}

// Calls visit(n, start, count) for each face row that holds some of the patch: the n-th one stored
// has `count` elements, from `start` in row-major order.
template <typename Visit>
void ForEachFaceRow(Patch patch, Visit visit) {
  const auto left = static_cast<int>(std::min(kFaceSide, patch.columns));
  const auto right = static_cast<int>(patch.columns - left);
  for (int64_t row = 0; row < patch.rows; ++row) {
    const int64_t n = (row & kFaceSide) + row;
    visit(n, row * patch.pitch, left);
    if (right > 0) visit(n + kFaceSide, row * patch.pitch + kFaceSide, right);
  }
}

}  // namespace

template <Lane T>
void PackTile(DType dtype, const Tile<T>& tile, std::byte* bytes) {
  WithFormat(dtype, [values = tile.data(), bytes](auto format) {
    ForEachFaceRow(kWholeTile,
                   [&](int64_t n, int64_t start, int) { format.Pack(values + start, n, bytes); });
  });
}

template <Lane T>
void UnpackTile(DType dtype, const std::byte* bytes, Tile<T>& tile) {
  WithFormat(dtype, [values = tile.data(), bytes](auto format) {
    ForEachFaceRow(kWholeTile,
                   [&](int64_t n, int64_t start, int) { format.Unpack(bytes, n, values + start); });
  });
}

void PackPatch(DType dtype, const double* values, Patch patch, double padding, std::byte* bytes) {
  WithBlockFormat(dtype, [=](auto format) {
    if (patch.rows * patch.columns < kTileElements) format.Fill(padding, bytes);
    ForEachFaceRow(patch, [&](int64_t n, int64_t start, int count) {
      if (count == kFaceSide) return format.Pack(values + start, n, bytes);
      FaceRow<double> row;
      for (int i = 0; i < kFaceSide; ++i) row[i] = i < count ? values[start + i] : 0;
      format.Pack(row.data(), n, bytes);
    });
  });
}

void UnpackPatch(DType dtype, const std::byte* bytes, Patch patch, double* values) {
  WithBlockFormat(dtype, [=](auto format) {
    ForEachFaceRow(patch, [&](int64_t n, int64_t start, int count) {
      if (count == kFaceSide) return format.Unpack(bytes, n, values + start);
      FaceRow<double> row;
      format.Unpack(bytes, n, row.data());
      for (int i = 0; i < kFaceSide; ++i) {
        if (i < count) values[start + i] = row[i];
      }
    });
  });
}

void CopyPatchToTile(DType dtype, const std::byte* elements, Patch patch, double padding,
                     std::byte* tile) {
  WithElementFormat(dtype, [=](auto format) {
    if (patch.rows * patch.columns < kTileElements) format.Fill(padding, tile);
    ForEachFaceRow(patch, [&](int64_t n, int64_t start, int count) {
      format.Copy(elements + start * format.kElementBytes, count, tile + n * format.kRowBytes);
    });
  });
}

void CopyTileToPatch(DType dtype, const std::byte* tile, Patch patch, std::byte* elements) {
  WithElementFormat(dtype, [=](auto format) {
    ForEachFaceRow(patch, [&](int64_t n, int64_t start, int count) {
      format.Copy(tile + n * format.kRowBytes, count, elements + start * format.kElementBytes);
    });
  });
}

template <Lane T>
void PackElements(DType dtype, const T* values, int64_t count, std::byte* bytes) {
  WithStoredType(dtype, [=]<typename Stored>(Stored) {
    Vectorized([=] { Store<Stored>(values, count, bytes); });
  });
}

template <Lane T>
void UnpackElements(DType dtype, const std::byte* bytes, int64_t count, T* values) {
  WithStoredType(dtype, [=]<typename Stored>(Stored) {
    Vectorized([=] { Load<Stored>(bytes, count, values); });
  });
}

template <Lane T>
void PackRows(DType dtype, const Tile<T>& tile, int64_t rows, int64_t pitch_bytes,
              std::byte* bytes) {
  WithStoredType(dtype, [=, values = tile.data()]<typename Stored>(Stored) {
    VectorizedFor(rows, [=](int64_t row) {
      Store<Stored>(values + row * kTileSide, kTileSide, bytes + row * pitch_bytes);
    });
  });
}

template <Lane T>
void UnpackRows(DType dtype, const std::byte* bytes, int64_t pitch_bytes, Tile<T>& tile) {
  WithStoredType(dtype, [=, values = tile.data()]<typename Stored>(Stored) {
    VectorizedFor(kTileSide, [=](int64_t row) {
      Load<Stored>(bytes + row * pitch_bytes, kTileSide, values + row * kTileSide);
    });
  });
}

void CopyRowsToTile(DType dtype, const std::byte* rows, int64_t pitch_bytes, std::byte* tile) {
  WithStoredType(dtype, [=]<typename Stored>(Stored) {
    constexpr int64_t kBytes = ElementFormat<Stored>::kRowBytes;
    ForEachFaceRow({kTileSide, kTileSide, pitch_bytes / int64_t{sizeof(Stored)}},
                   [=](int64_t n, int64_t start, int) {
                     std::memcpy(tile + n * kBytes, rows + start * sizeof(Stored), kBytes);
                   });
  });
}

void CopyTileToRows(DType dtype, const std::byte* tile, int64_t count, int64_t pitch_bytes,
                    std::byte* rows) {
  WithStoredType(dtype, [=]<typename Stored>(Stored) {
    constexpr int64_t kBytes = ElementFormat<Stored>::kRowBytes;
    ForEachFaceRow({count, kTileSide, pitch_bytes / int64_t{sizeof(Stored)}},
                   [=](int64_t n, int64_t start, int) {
                     std::memcpy(rows + start * sizeof(Stored), tile + n * kBytes, kBytes);
                   });
  });
}

template void PackRows(DType, const Tile<float>&, int64_t, int64_t, std::byte*);
template void PackRows(DType, const Tile<int64_t>&, int64_t, int64_t, std::byte*);
template void UnpackRows(DType, const std::byte*, int64_t, Tile<float>&);
template void UnpackRows(DType, const std::byte*, int64_t, Tile<int64_t>&);
template void PackTile(DType, const Tile<float>&, std::byte*);
template void PackTile(DType, const Tile<int64_t>&, std::byte*);
template void UnpackTile(DType, const std::byte*, Tile<float>&);
template void UnpackTile(DType, const std::byte*, Tile<int64_t>&);
template void PackElements(DType, const float*, int64_t, std::byte*);
template void PackElements(DType, const int64_t*, int64_t, std::byte*);
template void PackElements(DType, const double*, int64_t, std::byte*);
template void UnpackElements(DType, const std::byte*, int64_t, float*);
template void UnpackElements(DType, const std::byte*, int64_t, int64_t*);
template void UnpackElements(DType, const std::byte*, int64_t, double*);

}  // namespace tilefuzz
