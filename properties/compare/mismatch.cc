#include "properties/compare/mismatch.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"
#include "properties/compare/compare.h"

namespace tilefuzz {
namespace {

std::string Number(double value) {
  return value == std::trunc(value) && std::abs(value) < 1e15 ? ToString(value)
                                                              : absl::StrFormat("%.7g", value);
}

std::string Wanted(const Expected& expected, int64_t i, const Precision::Approximation& slack) {
  const Interval exact = {expected.low(i), expected.high(i)};
  if (std::isnan(exact.low) || (exact.low == exact.high && std::isinf(exact.low)))
    return Number(exact.low);
  const double radius =
      (exact.high - exact.low) / 2 + slack.relative * exact.magnitude() + slack.absolute;
  const std::string middle = Number((exact.low + exact.high) / 2);
  return radius <= kSmallestNormal ? middle : Cat(middle, absl::StrFormat(" +- %.2g", radius));
}

// Lists the cores of one rectangle only: an invalid grid may name billions.
std::string CoreOfShard(int64_t shard, const MemoryConfig& memory) {
  for (const CoreRange& range : memory.grid) {
    const int64_t cores = CoreCount({range});
    if (shard < cores) return Cat(" on core ", CoresInOrder({range}, memory.orientation)[shard]);
    shard -= cores;
  }
  return ", which has no core";
}

std::string DescribePosition(int64_t position, const TensorSpec& spec) {
  const Shape& shape = spec.shape;
  const int64_t logical_row = position / shape.width();
  const int64_t column = position % shape.width();
  const int64_t row =
      logical_row / shape.height() * PaddedShapeOf(spec).height() + logical_row % shape.height();
  std::string text =
      spec.tiled() ? Cat(", in tile row ", row / kTileSide, " column ", column / kTileSide) : "";
  const MemoryConfig& memory = spec.memory;
  const bool is_2d = memory.sharded() && memory.strategy != Strategy::kNd;
  if (!is_2d || !CheckShardShape(spec).ok()) return text;
  const int64_t shard =
      row / memory.shard_shape[0] * ShardCutOf(spec).shards[1] + column / memory.shard_shape[1];
  return Cat(text, ", in shard ", shard, CoreOfShard(shard, memory));
}

std::string DescribeBox(std::span<const int64_t> positions, const Shape& shape) {
  Dims low = shape.dims();
  Dims high = Dims::Filled(shape.rank(), 0);
  for (const int64_t position : positions) {
    const Dims at = shape.dims().Unravel(position);
    for (int i = 0; i < at.size(); ++i) {
      low[i] = std::min(low[i], at[i]);
      high[i] = std::max(high[i], at[i] + 1);
    }
  }
  std::vector<std::string> slices(shape.rank());
  for (int i = 0; i < shape.rank(); ++i) slices[i] = Cat(low[i], ":", high[i]);
  return Cat("[", Join(slices), "]");
}

}  // namespace

std::string DescribeMismatch(std::span<const int64_t> wrong, const Expected& expected,
                             const HostTensor& actual, const TensorSpec& spec,
                             const Precision::Approximation& slack) {
  const int64_t first = wrong.front();
  std::string text =
      Cat("at ", actual.shape.dims().Unravel(first), DescribePosition(first, spec), ": expected ",
          Wanted(expected, first, slack), ", got ", Number(actual.values[first]));
  if (wrong.size() > 1) text += Cat("\nall of them lie in ", DescribeBox(wrong, actual.shape));
  if (const double pcc = Pcc(expected, actual); std::isfinite(pcc)) {
    text += absl::StrFormat("\nthe PCC is %.6f", pcc);
  }
  return text;
}

std::string DescribeMismatch(std::span<const int64_t> wrong, const PackedTensor& expected,
                             const PackedTensor& actual, const TensorSpec& spec) {
  Expected exact(0);
  exact.CopyOf(expected.unpacked().values);
  return DescribeMismatch(wrong, exact, actual.unpacked(), spec);
}

}  // namespace tilefuzz
