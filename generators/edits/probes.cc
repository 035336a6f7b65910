#include "generators/edits/probes.h"

#include <algorithm>
#include <array>
#include <span>

#include "core/tensor/tile.h"
#include "generators/edits/edit.h"

namespace tilefuzz {
namespace {

// Changes the last dim of each tensor, or the one before it.
template <int kAxis, int64_t (*kChange)(int64_t)>
void Resize(Case& c) {
  for (Input& tensor : c.tensors) {
    Shape& shape = tensor.spec.shape;
    if (shape.rank() < -kAxis) shape = Shape(shape.dims().Lifted(-kAxis));
    shape[kAxis] = kChange(shape[kAxis]);
  }
}

int64_t One(int64_t /*size*/) { return 1; }
int64_t OneLess(int64_t size) { return std::max<int64_t>(size - 1, 1); }
int64_t OneMore(int64_t size) { return size + 1; }
int64_t OneTile(int64_t /*size*/) { return kTileSide; }
int64_t TilesMore(int64_t size) { return size + 2 * kTileSide; }

void WholeTiles(Case& c) {
  Resize<-1, OneTile>(c);
  Resize<-2, OneTile>(c);
}

void OtherLayout(Case& c) {
  if (c.steps.back().args.Has("layout")) return;  // The call might be left with nothing to do.
  for (Input& tensor : c.tensors) {
    tensor.spec.layout = tensor.spec.tiled() ? Layout::kRowMajor : Layout::kTile;
    tensor.spec.dtype = RowMajorDType(tensor.spec.dtype);
  }
}

// A swap, so that a cast stays a cast.
void OtherDType(Case& c) {
  const auto change = [](DType& dtype) {
    if (dtype != DType::kBfloat16 && dtype != DType::kFloat32) return;
    dtype = dtype == DType::kBfloat16 ? DType::kFloat32 : DType::kBfloat16;
  };
  for (Input& tensor : c.tensors) change(tensor.spec.dtype);
  for (Step& step : c.steps) {
    if (step.dtype) change(*step.dtype);
  }
}

// A shard of two rows becomes one of two tiles.
void TilesForRows(Case& c) {
  OtherLayout(c);
  ForEachMemory(c, [](MemoryConfig& memory) {
    if (memory.shard_shape.size() > 1) memory.shard_shape[-2] *= kTileSide;
  });
}

void InTilesOfOtherDType(Case& c) {
  TilesForRows(c);
  OtherDType(c);
}

void RankFour(Case& c) {
  for (Input& tensor : c.tensors) tensor.spec.shape = Shape(tensor.spec.shape.dims().Lifted(4));
}

void InDram(Case& c) {
  ForEachMemory(c, [](MemoryConfig& memory) {
    if (!memory.on_host()) memory = {};
  });
}

void LastStepAlone(Case& c) {
  const auto is_given = [&](const std::string& name) { return c.FindTensor(name) != nullptr; };
  if (std::ranges::all_of(c.steps.back().inputs, is_given)) {
    c.steps.erase(c.steps.begin(), c.steps.end() - 1);
  }
}

constexpr std::array kChanges = {InDram,
                                 OtherLayout,
                                 OtherDType,
                                 LastStepAlone,
                                 RankFour,
                                 WholeTiles,
                                 Resize<-1, One>,
                                 Resize<-1, OneLess>,
                                 Resize<-1, OneMore>,
                                 Resize<-1, OneTile>,
                                 Resize<-1, TilesMore>,
                                 Resize<-2, One>,
                                 Resize<-2, OneLess>,
                                 Resize<-2, OneMore>,
                                 Resize<-2, TilesMore>};

using Change = void (*)(Case&);

// For each change, its first repair that differs from the case and is as valid, if there is one.
std::vector<std::optional<Case>> Changed(const Case& c, std::span<const Change> changes,
                                         const Chip& chip) {
  const bool is_valid = Validity(c, chip).ok();
  const std::string text = ToString(c);
  std::vector<std::optional<Case>> results(changes.size());
  for (size_t i = 0; i < changes.size(); ++i) {
    Case changed = c;
    changes[i](changed);
    std::vector<Case> repairs = Repairs(changed, c);
    const auto found = std::ranges::find_if(repairs, [&](const Case& repaired) {
      return Validity(repaired, chip).ok() == is_valid && ToString(repaired) != text;
    });
    if (found != repairs.end()) results[i] = std::move(*found);
  }
  return results;
}

}  // namespace

std::vector<std::optional<Case>> Probes(const Case& c, const Chip& chip) {
  return Changed(c, kChanges, chip);
}

std::vector<Case> Detours(const Case& c, const Chip& chip) {
  constexpr std::array kDetours = {OtherLayout, TilesForRows, OtherDType, InTilesOfOtherDType};
  std::vector<Case> detours;
  for (std::optional<Case>& detour : Changed(c, kDetours, chip)) {
    if (detour) detours.push_back(*std::move(detour));
  }
  return detours;
}

}  // namespace tilefuzz
