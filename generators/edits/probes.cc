#include "generators/edits/probes.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"

namespace tilefuzz {
namespace {

// In each tensor, the last dims from `first` to `last` become `times * size + plus`, but at
// least 1.
Edit ResizeLastDims(const Case& c, int first, int last, int64_t times, int64_t plus) {
  return Map<Shape>(c, Part::kShape, [=](const Shape& shape) {
    Dims dims = shape.dims().Lifted(-first);
    for (int axis = first; axis <= last; ++axis)
      dims[axis] = std::max<int64_t>(times * dims[axis] + plus, 1);
    return Shape(dims);
  });
}

// A swap, so that a cast stays a cast.
Edit SwapFloatDTypes(const Case& c) {
  const auto swap = [](DType dtype) {
    if (dtype == DType::kBfloat16) return DType::kFloat32;
    return dtype == DType::kFloat32 ? DType::kBfloat16 : dtype;
  };
  return Map<DType>(c, Part::kDType, swap) + Map<DType>(c, Part::kOutputDType, swap);
}

Edit LastStepAlone(const Case& c) {
  const auto is_given = [&](const std::string& name) { return c.FindTensor(name) != nullptr; };
  if (!std::ranges::all_of(c.steps.back().inputs, is_given)) return {};
  return {ReplaceSteps{{c.steps.back()}}};
}

// The first result that differs from the case and is as valid, if there is one.
std::optional<Case> ResultOf(const Case& c, const Edit& edit, const Chip& chip) {
  for (Case& changed : ApplyWithEachRepair(c, edit)) {
    if (Validity(changed, chip).ok() == Validity(c, chip).ok() && ToString(changed) != ToString(c))
      return std::move(changed);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::optional<Case>> Probes(const Case& c, const Chip& chip) {
  const auto w = [&](int64_t times, int64_t plus) {
    return ResizeLastDims(c, -1, -1, times, plus);
  };
  const auto h = [&](int64_t times, int64_t plus) {
    return ResizeLastDims(c, -2, -2, times, plus);
  };
  const Edit rank_4 =
      Map<Shape>(c, Part::kShape, [](const Shape& x) { return Shape(x.dims().Lifted(4)); });
  // Asking for the layout that a tensor has might leave the call with nothing to do.
  const Edit layout =
      HasFixedLayout(*FindOp(c.steps.back().op), c.steps.back().args) ? Edit() : OtherLayout(c);
  std::vector<std::optional<Case>> results;
  for (const Edit& edit :
       {AllInDram(c), layout, SwapFloatDTypes(c), LastStepAlone(c), rank_4,
        ResizeLastDims(c, -2, -1, 0, kTileSide), w(0, 1), w(1, -1), w(1, 1), w(0, kTileSide),
        w(1, 2 * kTileSide), h(0, 1), h(1, -1), h(1, 1), h(1, 2 * kTileSide)}) {
    results.push_back(ResultOf(c, edit, chip));
  }
  return results;
}

}  // namespace tilefuzz
