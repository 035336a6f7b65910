#include "ops/plan/tile_groups.h"

#include "device_model/work_split.h"

namespace tilefuzz {

int64_t TileGroups::Walk::Page(int64_t position) const {
  int64_t page = 0;
  for (int i = sizes.size() - 1; i > 0; --i) {
    page += Remainder(position, sizes[i]) * strides[i];
    position /= sizes[i];
  }
  return sizes.empty() ? 0 : page + position * strides[0];
}

TileGroups TileGroups::Of(const Shape& shape, const Dims& along) {
  Dims in_tiles = shape.dims();
  in_tiles[-2] = TilesFor(shape[-2]);
  in_tiles[-1] = TilesFor(shape[-1]);
  const Dims strides = in_tiles.Strides();

  TileGroups groups = {.grid = TileGrid::Of(shape)};
  Shape totals = shape;
  for (int i = 0; i < shape.rank(); ++i) {
    Walk& walk = along[i] != 0 ? groups.within : groups.across;
    walk.sizes.push_back(in_tiles[i]);
    walk.strides.push_back(strides[i]);
    if (along[i] != 0) totals[i] = 1;
  }
  groups.totals = TileGrid::Of(totals);
  groups.count = groups.across.sizes.Product();
  groups.tiles_each = groups.within.sizes.Product();
  groups.along_height = along[-2] != 0;
  groups.along_width = along[-1] != 0;
  return groups;
}

Kernel ReadGroups(Core& core, const GroupStream& stream) {
  const PageStream& pages = stream.pages;
  const TileGroups& groups = stream.groups;
  for (const int64_t group : core.work()) {
    for (int64_t i = 0; i < stream.sweeps * groups.tiles_each; ++i) {
      const Bytes slot = co_await core.Reserve(pages.buffer);
      core.Read(pages.operand, groups.Page(group, i % groups.tiles_each), slot);
      core.Push(pages.buffer);
    }
  }
}

Kernel WriteGroups(Core& core, const GroupStream& stream) {
  for (const int64_t group : core.work()) {
    for (int64_t tile = 0; tile < stream.groups.tiles_each; ++tile) {
      const Bytes slot = co_await core.Wait(stream.pages.buffer);
      core.Write(stream.pages.operand, stream.groups.Page(group, tile), slot);
      core.Pop(stream.pages.buffer);
    }
  }
}

bool GroupsLieInShards(const TileGroups& groups, const TensorSpec& spec) {
  return groups.along_width && groups.within.sizes.size() == 1 && groups.grid.tiles() > 0 &&
         spec.memory.buffer == Buffer::kL1 && spec.memory.strategy == Strategy::kHeight;
}

std::vector<CoreWork> SplitGroupsByShard(const TileGroups& groups, const TensorSpec& spec) {
  return SplitByShard(spec, TilesFor(spec.memory.shard_shape[-2]), groups.count);
}

Kernel ReadGroupsInShard(Core& core, const GroupStream& stream) {
  const int64_t tiles = stream.groups.tiles_each;
  for (int64_t row = 0; row < core.work().count; ++row) {
    for (int64_t i = 0; i < stream.sweeps * tiles; ++i) {
      const Bytes slot = co_await core.Reserve(stream.pages.buffer);
      const int64_t offset = (row * tiles + i % tiles) * slot.size();
      slot.CopyFrom(core.ReadLocal(stream.pages.operand, offset, slot.size()));
      core.Push(stream.pages.buffer);
    }
  }
}

}  // namespace tilefuzz
