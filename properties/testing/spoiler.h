// Measures how much the check of values catches: spoils the right outputs of drawn cases as real
// bugs do, and counts how many of them `values` rejects.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/status.h"
#include "core/tensor/precision.h"
#include "ops/spec/op_spec.h"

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

struct SpoilerSettings {
  Precision precision;
  std::string where;  // As for --where.
  int cases = 0;
  uint64_t seed = 1;
};

// Draws the cases as a run does for a target of that precision, and takes right outputs from the
// model. Fails if no case meets the condition.
absl::StatusOr<Power> MeasurePower(const OpSpec& op, const SpoilerSettings& settings);

// Conditions for the op's sums of up to 32, 256, 1,024, 4,096 and 16,384 terms. For an op with no
// sums, one that always holds.
std::vector<std::string> LengthConditions(const OpSpec& op);

// That the op's float inputs and its output have one of these dtypes, which are between commas.
std::string DTypeCondition(const OpSpec& op, const std::string& dtypes);

// Those of the model and of torch, of a Python target by default, and of TTNN.
std::vector<std::pair<std::string, Precision>> BuiltInPrecisions();

}  // namespace tilefuzz
