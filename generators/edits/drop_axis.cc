#include "generators/edits/drop_axis.h"

namespace tilefuzz {
namespace {

void RenumberAxes(Dims& axes, int dropped, int rank) {
  Dims kept;
  for (const int64_t axis : axes) {
    const int64_t from_front = axis < 0 ? axis + rank : axis;
    if (from_front != dropped) kept.push_back(from_front - (from_front > dropped ? 1 : 0));
  }
  axes = kept;
}

void DropAxisFromArg(ArgValue& value, const ArgSpec& arg, int axis, int rank) {
  if (arg.kind == ArgKind::kAxis || arg.kind == ArgKind::kNewAxis) {
    int64_t& dim = std::get<int64_t>(value);
    if (dim < 0) dim += arg.kind == ArgKind::kNewAxis ? rank + 1 : rank;
    if (dim > axis || (dim == rank - 1 && dim > 0 && arg.kind == ArgKind::kAxis)) --dim;
  } else if (arg.kind == ArgKind::kAxes) {
    Dims& axes = std::get<Dims>(value);
    RenumberAxes(axes, axis, rank);
    while (axes.size() < arg.length) axes.push_back(0);
  } else if (arg.kind == ArgKind::kPerAxis) {
    Dims& entries = std::get<Dims>(value);
    if (entries.size() >= rank - axis) entries.Erase(axis - rank);
  } else if (arg.kind == ArgKind::kPairsPerAxis) {
    Pairs& pairs = std::get<Pairs>(value);
    if (std::ssize(pairs) >= rank - axis) pairs.erase(pairs.end() - (rank - axis));
  }
}

}  // namespace

Call WithoutAxis(Call call, const OpSpec& op, int axis) {
  const int rank = call.shape(0).rank();
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.Has(i) && !op.input(i).is_parameter && call.shape(i).rank() >= rank - axis &&
        (i == 0 || op.input(0).dtypes != DTypes::kIndices)) {
      call.shape(i).dims().Erase(axis - rank);
    }
  }
  for (const ArgSpec& arg : op.args) {
    if (call.args.Has(arg.name))
      DropAxisFromArg(call.args.map().find(arg.name)->second, arg, axis, rank);
  }
  return call;
}

}  // namespace tilefuzz
