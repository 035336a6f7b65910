#include "ops/spec/reference.h"

#include <algorithm>

namespace tilefuzz {

void Expected::CopyOf(std::span<const double> values) {
  low_.resize(values.size());
  std::copy_n(values.data(), values.size(), ExactValues().data());
}

Expanded::Expanded(std::span<const double> values, const Shape& shape, const Shape& broadcast)
    : original_(values) {
  if (shape.elements() == broadcast.elements()) return;
  const Shape full(broadcast.dims().Lifted(1));
  const Dims strides = BroadcastStrides(shape, full);
  const Dims rows = full.dims().Slice(0, full.rank() - 1);
  const int64_t width = full.width();
  const int64_t step = strides[-1];
  copies_.resize(full.elements());
  for (int64_t row = 0; row * width < std::ssize(copies_); ++row) {
    const int64_t start = Dot(rows.Unravel(row), strides);
    for (int64_t i = 0; i < width; ++i) copies_[row * width + i] = values[start + i * step];
  }
}

bool AllWhole(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value == std::trunc(value); });
}

void SameValues(const ReferenceInputs& in, Expected& expected) { expected.CopyOf(in.values[0]); }

}  // namespace tilefuzz
