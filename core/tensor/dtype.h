// The eight element types, and their sizes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilefuzz {

enum class DType : uint8_t {
  kBfloat16,
  kFloat32,
  kBfloat8B,
  kBfloat4B,
  kUint32,
  kInt32,
  kUint16,
  kUint8,
};

constexpr std::array<std::string_view, 8> EnumNames(DType) {
  return {"bfloat16", "float32", "bfloat8_b", "bfloat4_b", "uint32", "int32", "uint16", "uint8"};
}

inline constexpr std::array kAllDTypes = {DType::kBfloat16, DType::kFloat32, DType::kBfloat8B,
                                          DType::kBfloat4B, DType::kUint32,  DType::kInt32,
                                          DType::kUint16,   DType::kUint8};

constexpr bool IsInteger(DType dtype) { return dtype >= DType::kUint32; }

// A block float stores one exponent for 16 neighbours, and so exists only in tiles.
constexpr bool IsBlockFloat(DType dtype) {
  return dtype == DType::kBfloat8B || dtype == DType::kBfloat4B;
}

// The dtype that holds this one's values exactly in row-major layout.
constexpr DType RowMajorDType(DType dtype) {
  return IsBlockFloat(dtype) ? DType::kBfloat16 : dtype;
}

// Of one row-major element. A block float counts as the bfloat16 that it becomes.
constexpr int64_t ElementBytes(DType dtype) {
  constexpr std::array kBytes = {2, 4, 2, 2, 4, 4, 2, 1};
  return kBytes[static_cast<size_t>(dtype)];
}

constexpr int64_t TileBytes(DType dtype) {
  constexpr std::array kBytes = {2048, 4096, 1088, 576, 4096, 4096, 2048, 1024};
  return kBytes[static_cast<size_t>(dtype)];
}

// The range of an integer dtype.
constexpr int64_t LowestInteger(DType dtype) {
  return dtype == DType::kInt32 ? -(int64_t{1} << 31) : 0;
}
constexpr int64_t HighestInteger(DType dtype) {
  return LowestInteger(dtype) + (int64_t{1} << (8 * ElementBytes(dtype))) - 1;
}

}  // namespace tilefuzz
