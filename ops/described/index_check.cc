#include "ops/described/index_check.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "ops/described/calls.h"

namespace tilefuzz::described {
namespace {

bool SameOrBothNan(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

// The input as [outer, length, inner], and the indices as [outer, picks, inner].
struct Selection {
  std::vector<double> input;
  int64_t length = 0;
  int64_t inner = 1;
  int64_t picks = 0;
  std::vector<double> selected;  // By the reference's indices.

  // Where the element lies in `input`, unless the index is outside its line.
  std::optional<int64_t> PositionOf(int64_t pick, double index) const {
    if (!(index >= 0 && index < static_cast<double>(length)) || index != std::trunc(index))
      return std::nullopt;
    return (pick / (picks * inner) * length + static_cast<int64_t>(index)) * inner + pick % inner;
  }

  // Unless `may_repeat`, an element is selected only once.
  std::vector<int64_t> FindWrong(std::span<const double> indices, bool may_repeat) const {
    std::vector<bool> taken(input.size());
    std::vector<int64_t> wrong;
    for (int64_t pick = 0; pick < std::ssize(indices); ++pick) {
      const std::optional<int64_t> at = PositionOf(pick, indices[pick]);
      if (!at || (taken[*at] && !may_repeat) || !SameOrBothNan(input[*at], selected[pick]))
        wrong.push_back(pick);
      if (at) taken[*at] = true;
    }
    return wrong;
  }
};

}  // namespace

int IndexedAxis(const Op& op, size_t output, const Call& call) {
  const TensorDescription& text = op.text.outputs[output];
  const size_t input = op.FindInput(text.error.index_into.value().input).value();
  const std::vector<DimDescription>& dims = op.text.inputs[input].dims;
  auto dim = std::ranges::find_if(dims, [](const DimDescription& x) { return !x.axis.empty(); });
  if (dim == dims.end()) {
    dim = std::ranges::find_if(dims, [&](const DimDescription& x) {
      return !x.is_group && std::ranges::count(text.dims, x.size, &DimDescription::size) == 0;
    });
  }
  const int rank = call.shape(input).rank();
  if (dim == dims.end()) return rank - 1;
  const Dims counts = DimsPerEntry(op.inputs[input].pattern, rank, VariablesOf(op, call)).value();
  int64_t axis = 0;
  for (const int64_t count : counts.Slice(0, static_cast<int>(dim - dims.begin()))) axis += count;
  return static_cast<int>(axis);
}

absl::StatusOr<FindWrong> IndexCheck(const Op& op, size_t output, const ReferenceInputs& in,
                                     const OutputValues& right) {
  const TensorDescription& text = op.text.outputs[output];
  const auto& [input_name, gives] = text.error.index_into.value();
  const size_t input = op.FindInput(input_name).value();
  const Dims sizes = in.call.shape(input).dims().Lifted(1);
  const int axis = std::max(IndexedAxis(op, output, in.call), 0);
  const HostValues& indices = right[output].values;
  const auto selection =
      std::make_shared<Selection>(Selection{{in.values[input].begin(), in.values[input].end()},
                                            sizes[axis],
                                            sizes.Slice(axis + 1).Product()});
  const int64_t lines = sizes.ProductOfFirst(axis) * selection->inner;
  const auto fail = [&](const std::string& why) {
    return absl::InternalError(
        Cat("the reference of ", op.text.name, " returns ", text.name, " ", why));
  };
  if (!indices.empty() && (lines == 0 || std::ssize(indices) % lines != 0))
    return fail(Cat("that are not along one dim of ", input_name));
  selection->picks = indices.empty() ? 1 : std::ssize(indices) / lines;

  for (int64_t pick = 0; pick < std::ssize(indices); ++pick) {
    const std::optional<int64_t> at = selection->PositionOf(pick, indices[pick]);
    if (!at) return fail(Cat("that lie outside dim ", axis, " of ", input_name));
    selection->selected.push_back(selection->input[*at]);
  }
  const auto given = std::ranges::find(op.text.outputs, gives, &TensorDescription::name);
  if (given != op.text.outputs.end() &&
      !std::ranges::equal(selection->selected, right[given - op.text.outputs.begin()].values,
                          SameOrBothNan)) {
    return fail(Cat("that do not select ", gives, " from ", input_name));
  }
  // As those of a running maximum do.
  const bool may_repeat = !selection->FindWrong(indices, false).empty();
  return [=](std::span<const double> actual) { return selection->FindWrong(actual, may_repeat); };
}

}  // namespace tilefuzz::described
