// The one strided gather that the movement ops share. Each op says how the dims of its output walk
// over its input; the gather then moves whole tiles if it can, and else runs of rows.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "device_model/device.h"
#include "ops/plan/rows.h"

namespace tilefuzz::movement {

// One dim of a gather: `before` positions of fill, `count` that come from the input, and fill again
// up to `size`.
struct Axis {
  static constexpr int64_t kEndless = int64_t{1} << 62;
  static constexpr int64_t kFill = -1;

  // The input's coordinate for a position, or kFill.
  int64_t Source(int64_t position) const {
    const int64_t taken = position - before;
    if (taken < 0 || taken >= count) return kFill;
    return start + (taken < period ? taken : Remainder(taken, period)) * step;
  }
  bool pads() const { return count != kEndless; }

  int source_dim = 0;  // From the end, so that it holds when a rank is lifted.
  int64_t size = 1;
  int64_t start = 0;
  int64_t step = 1;
  int64_t period = kEndless;  // After so many positions, it goes back to `start`.
  int64_t before = 0;
  int64_t count = kEndless;
  int64_t origin = 0;  // Where in the output position 0 goes.
};

// Plain data, so that it can be a kernel's argument. Its rank is at least 2.
class Gather {
 public:
  // Every dim of `shape`, whole and in order.
  explicit Gather(const Shape& shape);

  int rank() const { return rank_; }
  // A negative dim counts from the end.
  Axis& operator[](int dim) { return axes_.at(dim < 0 ? dim + rank_ : dim); }
  const Axis& operator[](int dim) const { return axes_.at(dim < 0 ? dim + rank_ : dim); }
  std::span<const Axis> axes() const { return std::span(axes_).first(rank_); }
  Dims sizes() const;

  bool KeepsOuterDims() const;
  bool KeepsRows() const { return (*this)[-1].source_dim == -1; }
  // Whether each tile of the output comes from one tile of the input.
  bool KeepsTiles() const;

  Key key() const;

  double fill = 0;  // Exact in the input's dtype.
  int64_t chunk_elements = RowChunks::kMostElements;
  // Whether a reader, at the end of a plane, jumps to where the next one starts.
  bool skips_to_next_plane = true;

 private:
  std::array<Axis, Dims::kCapacity> axes_;
  int rank_;
};

// The units of a gather's work, and where each lies in the input and in the output.
struct Units {
  // A unit is a tile, and the strides count tiles.
  static Units Tiles(const Gather& gather, const Shape& input, const Shape& output);
  // A unit is a chunk of a row, and the strides count rows. The last dim is left to the kernels.
  static Units Chunks(const Gather& gather, const Shape& input, const Shape& output);

  int64_t count() const { return gather.sizes().Product(); }

  Gather gather;
  Dims input_strides;  // For each axis.
  Dims output_strides;
};

// Steps through a core's units, with no division.
class Walk {
 public:
  Walk(const Units& units, Work work)
      : units_(units), position_(units.gather.sizes().Unravel(work.first)), left_(work.count) {}

  // For a kernel that follows the input.
  static Walk OfReader(const Units& units, Work work);

  bool done() const { return left_ <= 0; }
  void Advance();

  int64_t position(int dim) const { return position_[dim]; }
  // The input's tile or row, or Axis::kFill.
  int64_t Source() const;
  int64_t Destination() const;

 private:
  const Units& units_;
  Dims position_;
  int64_t left_;
  bool wraps_height_ = true;
};

// Each launches one program, whose name is `family` and a suffix.

// ".tiles", or ".shards" if whole planes are transposed by the cores that hold them. Both tensors
// are tiled, of any dtypes, and the gather keeps tiles.
void GatherTiles(Device& device, std::string_view family, const Gather& gather, const Tensor& x,
                 const Tensor& output);

// ".rows". Both tensors are row-major, of one dtype, and the gather keeps rows.
void GatherRows(Device& device, std::string_view family, const Gather& gather, const Tensor& x,
                const Tensor& output);

// ".blocks". The same for a permutation that does not keep rows.
void GatherBlocks(Device& device, std::string_view family, const Gather& gather, const Tensor& x,
                  const Tensor& output);

}  // namespace tilefuzz::movement
