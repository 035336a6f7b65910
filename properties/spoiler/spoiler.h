// Measures how much the check of values catches: spoils the right outputs of drawn cases as real
// bugs do, and counts how many of them `values` rejects.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/tensor/precision.h"
#include "properties/compare/compare.h"

namespace tilefuzz {

enum class Spoil : uint8_t {
  kZeros,
  kScale,  // By 0.9.
  kNegate,
  kFlipOneSign,
  kDropLastTile,  // Of each sum that has several.
  kSwapRows,
  kSwapTiles,
  kZeroOneTile,
};

constexpr std::array<std::string_view, 8> EnumNames(Spoil) {
  return {"zeros", "scale", "negate", "one sign", "last tile", "rows", "tiles", "one tile"};
}

struct Catch {
  int64_t spoiled = 0;  // Cases in which the output was then wrong even by the exact result.
  int64_t caught = 0;

  double share() const { return static_cast<double>(caught) / static_cast<double>(spoiled); }
};

struct Power {
  std::array<Catch, EnumNames(Spoil()).size()> by_spoil;
  int64_t false_alarms = 0;  // Right outputs that were rejected.

  Catch total() const;
  void Add(const Power& other);
};

// Adds to `power` what a target of that precision is caught at, if it spoils this right output.
void SpoilEachWay(const StepValues& right, const Precision& profile, Draw& draw, Power& power);

}  // namespace tilefuzz
