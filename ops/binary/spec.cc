// Functions of two elements, each a row of the table at the end, and `where`.
#include <algorithm>
#include <cmath>
#include <functional>

#include "core/limits.h"
#include "core/number_format.h"
#include "ops/binary/spec_broadcast.h"
#include "ops/op_spec.h"
#include "ops/reference.h"

namespace tilefuzz::binary {
namespace {

// Holds the product of any two integer elements.
using Wide = __int128;

struct Row {
  std::string_view name;
  std::string_view summary;
  double (*on_floats)(double a, double b);
  Wide (*on_integers)(Wide a, Wide b);  // Null if the op takes only floats.
  int operations;                       // That a float32 implementation may round.
  std::function<Data(const Call&)> a_data;
  std::function<Data(const Call&)> b_data;
};

constexpr double kLargestIntegerScalar = 0x1p32;

bool IsNan(double x) { return std::isnan(x); }
bool IsNan(Wide /*x*/) { return false; }

absl::StatusOr<Output> InferBroadcast(const Call& call, DType dtype) {
  Shape shape = call.shape(0);
  for (size_t i = 1; i < call.inputs.size(); ++i) {
    if (!call.Has(i)) continue;
    ASSIGN_OR_RETURN(shape, Broadcast(shape, call.shape(i)));
  }
  return Output{shape, dtype, call.input(0).layout};
}

absl::StatusOr<Output> InferBinary(const Call& call) {
  if (!call.Has(1) && !call.args.Has("scalar")) return Invalid("there is neither b nor a scalar");
  if (call.Has(1) && call.args.Has("scalar")) return Unspecified("there is both b and a scalar");
  const DType dtype = call.input(0).dtype;
  if (!call.Has(1) && IsInteger(dtype)) {
    // torch would turn to floats, and TTNN would not.
    const double scalar = call.args.Number("scalar");
    if (scalar != std::trunc(scalar) || std::abs(scalar) > kLargestIntegerScalar) {
      return Unspecified("the scalar ", scalar, " is no 32-bit integer, and a is ", dtype);
    }
  }
  return InferBroadcast(call, dtype);
}

// Sets element i to what the op gives for one pair.
void Expect(const Row& op, const Precision& precision, DType dtype, double a, double b, int64_t i,
            Expected& expected) {
  if (IsInteger(dtype)) {
    const Wide exact = op.on_integers(static_cast<int64_t>(a), static_cast<int64_t>(b));
    expected.Exactly(i, static_cast<double>(WrapInteger(dtype, static_cast<int64_t>(exact))));
  } else {
    const double y = op.on_floats(a, b);
    expected.Near(i, y, ArithmeticRadius(precision, y, op.operations));
  }
}

// A target may take the scalar as float32 or in the input's dtype, so the interval covers both.
void ScalarReference(const Row& op, const ReferenceInputs& in, Expected& expected) {
  const DType dtype = in.call.input(0).dtype;
  const double scalar = in.call.args.Number("scalar");
  const double as_float = RoundTo(DType::kFloat32, scalar);
  const double as_input = RoundTo(RowMajorDType(dtype), scalar);
  for (int64_t i = 0; i < expected.size(); ++i) {
    Expect(op, in.precision, dtype, in.values[0][i], as_float, i, expected);
    if (as_input == as_float) continue;
    const double low = expected.low(i);
    const double high = expected.high(i);
    Expect(op, in.precision, dtype, in.values[0][i], as_input, i, expected);
    if (std::isnan(low) != std::isnan(expected.low(i))) {
      expected.Undetermined(i);
    } else {
      expected.Between(i, std::min(low, expected.low(i)), std::max(high, expected.high(i)));
    }
  }
}

void TensorReference(const Row& op, const ReferenceInputs& in, Expected& expected) {
  const DType dtype = in.call.input(0).dtype;
  const std::vector<double> a = Expand(in.values[0], in.call.shape(0), in.output_shape);
  const std::vector<double> b = Expand(in.values[1], in.call.shape(1), in.output_shape);
  for (int64_t i = 0; i < expected.size(); ++i) {
    Expect(op, in.precision, dtype, a[i], b[i], i, expected);
  }
}

// Whole numbers suit every dtype. The rest are for an input that is known to hold floats.
double DrawScalar(Draw& draw, const Call& call) {
  if (draw.Percent(45)) return static_cast<double>(draw.Between(-3, 4));
  if (IsInteger(call.input(0).dtype) || draw.Percent(25)) {
    return static_cast<double>(draw.LogBetween(1, kMaxDim) * (draw.Percent(20) ? -1 : 1));
  }
  return static_cast<double>(draw.Between(-400, 400)) / draw.Among({8.0, 100.0, 1e5});
}

bool DrawBinary(Draw& draw, Call& call, int64_t budget) {
  if (draw.Pinned("args.scalar") || draw.Percent(15)) {
    call.args.Set("scalar", draw.Feature("args.scalar", [&] { return DrawScalar(draw, call); }));
  } else {
    AddBroadcastInput(draw, call, budget);
  }
  return true;
}

OpSpec ToSpec(const Row& op) {
  const DTypes dtypes = op.on_integers != nullptr ? DTypes::kAny : DTypes::kFloats;
  return {.name = op.name,
          .summary = op.summary,
          .inputs = {{.name = "a", .dtypes = dtypes, .data = op.a_data},
                     {.name = "b",
                      .dtypes = DTypes::kClassOfPrevious,
                      .optional = true,
                      .data = op.b_data}},
          .args = {{"scalar", ArgKind::kNumber, kMayBeAbsent}},
          .exact = op.operations == 0,
          .infer = InferBinary,
          .reference =
              [op](const ReferenceInputs& in, Expected& expected) {
                (in.call.Has(1) ? TensorReference : ScalarReference)(op, in, expected);
              },
          .draw_shape = DrawFirstOperand,
          .draw = DrawBinary,
          .repair = RepairBroadcast,
          .simplify = SimplifyBroadcast};
}

// So that elements are often equal, and often zero.
Data FewValues(const Call& call) { return WholeData(IsInteger(call.input(0).dtype) ? 0 : -1, 2); }

Data AwayFromZero(const Call& /*call*/) { return UniformData(0.125, 8); }

template <typename Function>
OpSpec Arithmetic(std::string_view name, std::string_view summary, Function function) {
  return ToSpec({name, summary, function, function, 1});
}

template <typename Function>
OpSpec Selection(std::string_view name, std::string_view summary, Function function) {
  return ToSpec({name, summary, function, function, 0});
}

template <typename Test>
OpSpec Comparison(std::string_view name, std::string_view summary, Test /*test*/) {
  const auto function = []<typename T>(T a, T b) -> T { return Test()(a, b) ? 1 : 0; };
  return ToSpec({name, summary, function, function, 0, FewValues, FewValues});
}

void WhereReference(const ReferenceInputs& in, Expected& expected) {
  const std::vector<double> condition = Expand(in.values[0], in.call.shape(0), in.output_shape);
  const std::vector<double> a = Expand(in.values[1], in.call.shape(1), in.output_shape);
  const std::vector<double> b = Expand(in.values[2], in.call.shape(2), in.output_shape);
  for (int64_t i = 0; i < expected.size(); ++i)
    expected.Exactly(i, condition[i] != 0 ? a[i] : b[i]);
}

OpSpec Where() {
  return {.name = "where",
          .summary = "a where the condition is not zero, and else b",
          .inputs = {{.name = "condition", .data = FewValues},
                     {.name = "a"},
                     {.name = "b", .dtypes = DTypes::kClassOfPrevious}},
          .exact = true,
          .weight = 2,
          .infer = [](const Call& call) { return InferBroadcast(call, call.input(1).dtype); },
          .reference = WhereReference,
          .draw_shape = DrawFirstOperand,
          .draw =
              [](Draw& draw, Call& call, int64_t budget) {
                AddBroadcastInput(draw, call, budget);
                AddBroadcastInput(draw, call, budget);
                return true;
              },
          .repair = RepairBroadcast,
          .simplify = SimplifyBroadcast};
}

}  // namespace

std::vector<OpSpec> Specs() {
  return {
      Arithmetic("add", "a + b", [](auto a, auto b) { return a + b; }),
      Arithmetic("subtract", "a - b", [](auto a, auto b) { return a - b; }),
      Arithmetic("multiply", "a * b", [](auto a, auto b) { return a * b; }),
      ToSpec({"divide", "a / b", [](double a, double b) { return a / b; }, nullptr, 2, nullptr,
              AwayFromZero}),
      Selection("maximum", "The larger of a and b, or NaN if either is",
                [](auto a, auto b) { return IsNan(b) ? b : std::max(a, b); }),
      Selection("minimum", "The smaller of a and b, or NaN if either is",
                [](auto a, auto b) { return IsNan(b) ? b : std::min(a, b); }),
      Comparison("gt", "1 where a > b, and else 0", std::greater()),
      Comparison("lt", "1 where a < b, and else 0", std::less()),
      Comparison("eq", "1 where a equals b, and else 0", std::equal_to()),
      Where(),
  };
}

}  // namespace tilefuzz::binary
