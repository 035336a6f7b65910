#include "ops/spec/op_spec.h"

#include <algorithm>

namespace tilefuzz {

bool HasFixedLayout(const OpSpec& op, const Args& args) {
  return op.built_in ? args.Has("layout")
                     : std::ranges::all_of(op.outputs, &OutputRole::has_fixed_layout);
}

absl::StatusOr<int> Axis(int64_t dim, int rank) {
  const int dims = std::max(rank, 1);
  if (dim < -dims || dim >= dims) return Invalid("dim ", dim, " is out of range for rank ", rank);
  return static_cast<int>(dim < 0 ? dim + dims : dim);
}

absl::StatusOr<Output> InferSame(const Call& call) {
  return Output{call.shape(0), call.input(0).dtype, call.input(0).layout};
}

absl::StatusOr<Shape> Broadcast(const Shape& a, const Shape& b) {
  Dims dims = a.dims().Lifted(b.rank());
  const Dims other = b.dims().Lifted(a.rank());
  for (int i = 0; i < dims.size(); ++i) {
    if (dims[i] == 1) dims[i] = other[i];
    if (other[i] != 1 && other[i] != dims[i]) return Invalid(a, " and ", b, " do not broadcast");
  }
  return Shape(dims);
}

Dims BroadcastStrides(const Shape& shape, const Shape& broadcast) {
  const Dims dims = shape.dims().Lifted(broadcast.rank());
  Dims strides = dims.Strides();
  for (int i = 0; i < dims.size(); ++i) {
    if (dims[i] == 1) strides[i] = 0;
  }
  return strides;
}

Dims AllAxes(int rank) {
  Dims axes;
  for (int i = 0; i < rank; ++i) axes.push_back(i);
  return axes;
}

}  // namespace tilefuzz
