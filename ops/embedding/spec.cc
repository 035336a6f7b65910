// Looking up rows of a table.
#include <algorithm>

#include "ops/spec/draw_shapes.h"
#include "ops/spec/op_spec.h"
#include "ops/spec/reference.h"

namespace tilefuzz::embedding {
namespace {

constexpr size_t kIndices = 0;
constexpr size_t kTable = 1;

void DefaultToTableLayout(Call& call) {
  if (call.args.Has("layout") || !call.Has(kTable)) return;
  call.args.Set("layout", std::string(NameOf(call.input(kTable).layout)));
}

absl::StatusOr<Output> InferEmbedding(const Call& call) {
  const Shape& table = call.shape(kTable);
  if (table.rank() > 2 && table.planes() == 1) {
    return Unspecified("only TTNN takes a table with leading dims of 1");
  }
  if (table.rank() != 2) return Invalid("the table ", table, " is not of rank 2");
  if (table[0] == 0 && call.shape(kIndices).elements() > 0) {
    return Unspecified("every index is outside an empty table");
  }
  Shape shape = call.shape(kIndices);
  shape.dims().push_back(table[1]);
  return Output{shape, call.input(kTable).dtype,
                FromName<Layout>(call.args.Word("layout")).value()};
}

void LookUp(const ReferenceInputs& in, Expected& expected) {
  const Shape& table = in.call.shape(kTable);
  const int64_t width = table[1];
  const std::span<const double> indices = in.values[kIndices];
  const std::span<double> rows = expected.ExactValues();
  std::vector<int64_t> outside;
  for (int64_t i = 0; i < std::ssize(indices); ++i) {
    if (indices[i] >= 0 && indices[i] < static_cast<double>(table[0])) {
      const auto row = static_cast<int64_t>(indices[i]);
      std::copy_n(in.values[kTable].data() + row * width, width, rows.data() + i * width);
    } else {
      outside.push_back(i);
    }
  }
  for (const int64_t i : outside) {
    for (int64_t column = 0; column < width; ++column) expected.Undetermined(i * width + column);
  }
}

// Any row that the indices' dtype can name.
Data IndicesInsideTable(const Call& call) {
  const int64_t rows = call.Has(kTable) ? call.shape(kTable).height() : 1;
  const int64_t nameable = HighestInteger(call.input(kIndices).dtype) + 1;
  return UniformData(0, static_cast<double>(std::clamp<int64_t>(rows, 1, nameable)));
}

// Each index becomes a row, so they get a small part of the budget.
Shape DrawIndices(Draw& draw, int64_t budget) {
  const int64_t most = std::max<int64_t>(budget / draw.Among<int64_t>({4, 32, 32, 512}), 2);
  return DrawShape(draw, most, 0, kMaxRank - 1);
}

bool DrawTable(Draw& draw, Call& call, int64_t budget) {
  const Shape& indices = call.shape(kIndices);
  if (indices.rank() == kMaxRank) return false;
  const int64_t widest = std::max<int64_t>(budget / std::max<int64_t>(indices.elements(), 2), 2);
  const int64_t width = draw.Percent(20) && !draw.Pinned("in1.w") ? draw.Between(widest / 2, widest)
                                                                  : draw.Size("in1.w", widest);
  const int64_t tallest = std::max<int64_t>(budget / std::max<int64_t>(width, 1), 2);
  // A tall table also holds the indices that an earlier op gives, whose range is unknown here.
  const int64_t rows = draw.Percent(40) && !draw.Pinned("in1.h")
                           ? draw.Between(tallest / 2, tallest)
                           : draw.Size("in1.h", tallest);
  call.AddInput({rows, width});
  if (draw.Percent(60) || draw.Pinned("args.layout")) {
    const Layout layout = draw.Feature("args.layout", [&] {
      return draw.Among({Layout::kTile, Layout::kRowMajor});
    });
    call.args.Set("layout", std::string(NameOf(layout)));
  }
  return true;
}

}  // namespace

std::vector<OpSpec> Specs() {
  return {{.name = "embedding",
           .summary = "For each index, that row of the table `[V,D]`",
           .inputs = {{.name = "indices",
                       .dtypes = DTypes::kIndices,
                       .data = IndicesInsideTable,
                       .requires_default_data = true},
                      {.name = "table"}},
           .args = {{.name = "layout",
                     .kind = ArgKind::kWord,
                     .fallback = kMayBeAbsent,
                     .words = {"tile", "row_major"}}},
           .exact = true,
           .fill_defaults = DefaultToTableLayout,
           .infer = InferEmbedding,
           .reference = LookUp,
           .draw_shape = DrawIndices,
           .draw = DrawTable}};
}

}  // namespace tilefuzz::embedding
