// What the specs of the movement ops share.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "ops/spec/op_spec.h"
#include "ops/spec/reference.h"

namespace tilefuzz::movement {

std::vector<OpSpec> OrderSpecs();   // permute, transpose, squeeze, unsqueeze
std::vector<OpSpec> WindowSpecs();  // slice, pad
std::vector<OpSpec> CopySpecs();    // expand, repeat, concat

// With the dtype and layout of the first input.
Output MovedTo(const Call& call, const Dims& dims);

// What a coordinate of the output adds to the row-major position of the element's source.
using OffsetOf = std::function<std::optional<int64_t>(int dim, int64_t coordinate)>;

// Expects each element to equal its source in `values`. One that has none is left as it is.
void ExpectMoved(std::span<const double> values, const Shape& output, const OffsetOf& offset_of,
                 Expected& expected);

// The nearest dim that a tensor of this rank has.
int64_t NearestAxis(int64_t dim, int rank);

// A first input that leaves room in the budget for a larger output.
Shape DrawShapeToGrow(Draw& draw, int64_t budget, int lowest_rank = 0);

// How large one dim may be drawn, if the others stay. At least its present size.
int64_t RoomAlong(const Dims& dims, int64_t dim, int64_t budget);

}  // namespace tilefuzz::movement
