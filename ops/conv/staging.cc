#include "ops/conv/staging.h"

#include <algorithm>

#include "core/tensor/sharding.h"
#include "device_model/work_split.h"
#include "ops/plan/pages.h"
#include "ops/plan/rows.h"

namespace tilefuzz::conv {
namespace {

struct HaloArgs {
  Geometry geometry;
  RowPort pixels;
  OperandId halo;
  int64_t first_pixel;
  int64_t pixels_per_shard;
  int64_t shards_across;
  int64_t shard_channels;
  int64_t element_bytes;
  int64_t row_stride;
};

// A unit of work is the core's own shard.
Kernel FillHalo(Core& core, const HaloArgs& args) {
  const Geometry& geometry = args.geometry;
  const int64_t shard = core.work().first;
  const int64_t first = args.first_pixel + shard / args.shards_across * args.pixels_per_shard;
  const int64_t last = std::min(first + args.pixels_per_shard, geometry.output_pixels()) - 1;
  const int64_t begin = geometry.IndexOf(geometry.WindowOf(first));
  const int64_t end = geometry.IndexOf(geometry.WindowOf(last)) +
                      geometry.IndexOf(geometry.TapOffset(geometry.taps() - 1)) + 1;
  const int64_t channel = shard % args.shards_across * args.shard_channels;
  const int64_t bytes =
      std::min(args.shard_channels, geometry.input_channels - channel) * args.element_bytes;
  const Bytes rows = core.WriteLocal(args.halo, 0, (end - begin) * args.row_stride);
  Position at = geometry.PositionOf(begin);
  for (int64_t index = begin, count = 0; index < end; index += count, at.x += count) {
    if (at.x == geometry.across.padded()) at = geometry.PositionOf(index);
    const Strided starts = {(index - begin) * args.row_stride, args.row_stride};
    if (const std::optional<int64_t> pixel = geometry.InputPixel(at)) {
      // The rest of this row of the image.
      count = std::min(end - index, geometry.across.padding + geometry.across.size - at.x);
      ReadRows(core, args.pixels, {*pixel}, channel * args.element_bytes,
               Runs(rows, starts, count, bytes));
    } else {
      count = 1;
      rows.Sub(starts.first, bytes).Fill(0);
    }
  }
  co_return;
}

struct TileRun {
  PageStream stream;
  int64_t first_page;
};

Kernel ReadRun(Core& core, const TileRun& run) {
  for (const int64_t unit : core.work()) {
    core.Read(run.stream.operand, run.first_page + unit, co_await core.Reserve(run.stream.buffer));
    core.Push(run.stream.buffer);
  }
}

Kernel WriteRun(Core& core, const TileRun& run) {
  for (const int64_t unit : core.work()) {
    core.Write(run.stream.operand, run.first_page + unit, co_await core.Wait(run.stream.buffer));
    core.Pop(run.stream.buffer);
  }
}

}  // namespace

void GatherHalo(Device& device, const Geometry& geometry, const Tensor& pixels, int64_t first_pixel,
                int64_t pixels_per_shard, const Tensor& halo) {
  Program program("conv.halo",
                  Key(geometry.key(), pixels.spec, first_pixel, pixels_per_shard, halo.spec));
  program.AddKernel(FillHalo, {.geometry = geometry,
                               .pixels = AddRowInput(program, pixels),
                               .halo = program.AddOutput(halo),
                               .first_pixel = first_pixel,
                               .pixels_per_shard = pixels_per_shard,
                               .shards_across = ShardCutOf(halo.spec).shards[1],
                               .shard_channels = halo.spec.memory.shard_shape[1],
                               .element_bytes = ElementBytes(halo.dtype()),
                               .row_stride = halo.allocation->map()->stride()});
  program.SetWork(SplitByShard(halo.spec));
  device.Launch(std::move(program));
}

void CopyTileRows(Device& device, const Tensor& from, int64_t from_row, const Tensor& to,
                  int64_t to_row) {
  Program program("conv.slice", Key(from.spec, from_row, to.spec, to_row));
  const int64_t tiles_wide = TilesFor(from.shape().width());
  const PageStream source = AddPageInput(program, from);
  program.AddKernel(ReadRun, {source, from_row / kTileSide * tiles_wide});
  program.AddKernel(WriteRun,
                    {{program.AddOutput(to), source.buffer}, to_row / kTileSide * tiles_wide});
  program.SetWork(
      SplitEvenly(device.chip(), std::min(from.page_grid().pages(), to.page_grid().pages())));
  device.Launch(std::move(program));
}

}  // namespace tilefuzz::conv
