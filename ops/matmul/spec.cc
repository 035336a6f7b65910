// matmul and linear, with torch's rules for vectors and batches.
#include <algorithm>

#include "core/arithmetic.h"
#include "ops/matmul/spec_budget.h"
#include "ops/matmul/spec_sums.h"
#include "ops/spec/draw_shapes.h"
#include "ops/spec/op_spec.h"
#include "ops/spec/reference.h"

namespace tilefuzz::matmul {
namespace {

Shape BatchOf(const Shape& shape) { return Shape(shape.dims().Slice(0, shape.rank() - 2)); }
// A vector on the right is a column.
int InnerDimOf(const Shape& b) { return b.rank() == 1 ? -1 : -2; }
int64_t ColumnsOf(const Shape& b) { return b.rank() == 1 ? 1 : b.width(); }

absl::StatusOr<Shape> ProductShape(const Shape& a, const Shape& b) {
  if (a.rank() == 0 || b.rank() == 0) return Invalid("a scalar cannot be a factor");
  if (a.width() != b[InnerDimOf(b)]) {
    return Invalid("the inner dims of ", a, " and ", b, " differ");
  }
  ASSIGN_OR_RETURN(Shape product, Broadcast(BatchOf(a), BatchOf(b)));
  if (a.rank() > 1) product.dims().push_back(a.height());
  if (b.rank() > 1) product.dims().push_back(b.width());
  return product;
}

absl::StatusOr<Output> Infer(const Call& call) {
  ASSIGN_OR_RETURN(Shape shape, ProductShape(call.shape(0), call.shape(1)));
  if (call.Has(2)) {
    ASSIGN_OR_RETURN(shape, Broadcast(shape, call.shape(2)));
  }
  return Output{shape, call.input(0).dtype, Layout::kTile,
                SaturatingProduct(shape.elements(), call.shape(0).width())};
}

ProductSums Multiply(const ReferenceInputs& in) {
  const Shape& a = in.call.shape(0);
  const Shape& b = in.call.shape(1);
  const Shape batch = Broadcast(BatchOf(a), BatchOf(b)).value();
  const Dims a_strides = BroadcastStrides(BatchOf(a), batch);
  const Dims b_strides = BroadcastStrides(BatchOf(b), batch);
  const int64_t height = a.height();
  const int64_t inner = a.width();
  const int64_t columns = ColumnsOf(b);
  ProductSums sums(in, in.values[1], batch.elements() * height * columns, inner);
  // The rows that meet one matrix of b are multiplied together, up to a batch at a time.
  std::vector<ProductSums::Row> rows;
  ProductSums::Matrix right = {.height = inner, .width = columns, .pitch = columns};
  for (int64_t plane = 0; plane < batch.elements(); ++plane) {
    const Dims at = batch.dims().Unravel(plane);
    const int64_t first_left = Dot(at, a_strides) * height * inner;
    const int64_t first_right = Dot(at, b_strides) * inner * columns;
    for (int64_t row = 0; row < height; ++row) {
      if (first_right != right.first || rows.size() == ProductSums::kRowsAtOnce) {
        sums.Add(rows, right);
        rows.clear();
        right.first = first_right;
      }
      rows.push_back({first_left + row * inner, (plane * height + row) * columns});
    }
  }
  sums.Add(rows, right);
  return sums;
}

void Reference(const ReferenceInputs& in, Expected& expected) {
  const ProductSums sums = Multiply(in);
  if (!in.call.Has(2)) return sums.Expect({}, 0, expected.size(), expected);
  const Expanded bias(in.values[2], in.call.shape(2), in.output_shape);
  sums.ExpectBroadcast(ProductShape(in.call.shape(0), in.call.shape(1)).value(), in.output_shape,
                       bias.values(), expected);
}

Sums SumsOf(const Call& call) {
  const Shape& b = call.shape(1);
  const Dims axes = {b.rank() + InnerDimOf(b)};
  return {.length = call.shape(0).width(),
          .input = 1,
          .axes = axes,
          .spiked = {DenseWholeData(), SparseWholeData(axes, b.rank()), DenseWholeData()}};
}

// Of the given rank, and such that it broadcasts with `other` to at most `growth` times as much.
Dims DrawPartner(Draw& draw, const Shape& other, int rank, int64_t growth) {
  Dims dims = other.dims().Lifted(rank);
  dims = dims.Slice(dims.size() - rank);
  for (int64_t& dim : dims) {
    if (dim != 1) {
      if (draw.Percent(35)) dim = 1;
    } else if (draw.Percent(40)) {
      dim = draw.Between(1, std::min<int64_t>(growth, draw.Percent(80) ? 3 : 40));
      growth /= dim;
    }
  }
  return dims;
}

Shape DrawRight(Draw& draw, const Shape& a, int64_t budget) {
  const int rank = draw.Feature("in1.rank", [&] {
    const int any = static_cast<int>(draw.Between(3, std::min(a.rank() + 2, kMaxRank)));
    return draw.Weighted<int>({{1, 1}, {3, 2}, {4, std::max(a.rank(), 2)}, {2, any}});
  });
  if (rank == 1) return {a.width()};
  const int64_t growth = std::clamp<int64_t>(TimesInto(budget, a.elements()), 2, 6);
  Dims dims = draw.Percent(30) && rank == a.rank()
                  ? BatchOf(a).dims()
                  : DrawPartner(draw, BatchOf(a), rank - 2, growth);
  const int64_t rows = Broadcast(BatchOf(a), Shape(dims)).value().elements() * a.height();
  const int64_t most_columns =
      AffordableRepeats(budget, std::max(rows, dims.Product() * a.width()), rows * a.width());
  dims.push_back(a.width());
  dims.push_back(draw.Percent(1) ? 0 : draw.Size("in1.w", most_columns));
  return Shape(dims);
}

Shape DrawLeft(Draw& draw, int64_t budget) { return DrawShape(draw, budget, 1); }

bool DrawMatmul(Draw& draw, Call& call, int64_t budget) {
  if (call.shape(0).rank() == 0) return false;
  call.AddInput(DrawRight(draw, call.shape(0), budget));
  return true;
}

bool DrawLinear(Draw& draw, Call& call, int64_t budget) {
  if (!DrawMatmul(draw, call, budget)) return false;
  if (draw.Percent(15)) return true;
  const Shape product = ProductShape(call.shape(0), call.shape(1)).value();
  const int rank = static_cast<int>(draw.Between(0, std::min(product.rank() + 2, kMaxRank)));
  const int64_t growth = std::min<int64_t>(TimesInto(budget, product.elements()), 40);
  call.AddInput(draw.Percent(30) ? Shape{product.width()}
                                 : Shape(DrawPartner(draw, product, rank, growth)));
  return true;
}

// Makes `shape` broadcast with `other`, leaving the last `skipped` dims of both alone.
void MakeBroadcastable(Shape& shape, const Shape& other, int skipped) {
  for (int i = -std::min(shape.rank(), other.rank()); i < -skipped; ++i) {
    if (shape[i] != 1 && other[i] != 1) shape[i] = other[i];
  }
}

void Repair(Call& call) {
  const Shape& a = call.shape(0);
  Shape& b = call.shape(1);
  if (b.rank() == 0) return;
  b[InnerDimOf(b)] = a.width();
  MakeBroadcastable(b, a, 2);
  const absl::StatusOr<Shape> product = ProductShape(a, b);
  if (call.Has(2) && product.ok()) MakeBroadcastable(call.shape(2), *product, 0);
}

}  // namespace

std::vector<OpSpec> Specs() {
  return {
      {.name = "matmul",
       .summary = "The matrix product; a vector is a row or a column, and batch dims broadcast",
       .inputs = {{"a", DTypes::kFloats}, {"b", DTypes::kFloats}},
       .into = "optional_output_tensor",
       .infer = Infer,
       .reference = Reference,
       .sums = SumsOf,
       .draw_shape = DrawLeft,
       .draw = DrawMatmul,
       .repair = Repair},
      {.name = "linear",
       .summary = "matmul(a, weight) + bias, with the weight as [K, N] and a bias that broadcasts",
       .inputs = {{"a", DTypes::kFloats},
                  {"weight", DTypes::kFloats},
                  {.name = "bias", .dtypes = DTypes::kFloats, .optional = true}},
       .into = "optional_output_tensor",
       .infer = Infer,
       .reference = Reference,
       .sums = SumsOf,
       .draw_shape = DrawLeft,
       .draw = DrawLinear,
       .repair = Repair},
  };
}

}  // namespace tilefuzz::matmul
