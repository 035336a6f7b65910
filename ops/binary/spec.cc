// Functions of two elements, each a row of the table at the end, and `where`.
#include <algorithm>
#include <cmath>
#include <functional>

#include "core/case/limits.h"
#include "core/tensor/number_format.h"
#include "ops/binary/spec_broadcast.h"
#include "ops/spec/op_spec.h"
#include "ops/spec/reference.h"

namespace tilefuzz::binary {
namespace {

// Holds the product of any two integer elements.
using Wide = __int128;

using Values = std::span<const double>;

struct Row {
  std::string_view name;
  std::string_view summary;
  void (*on_floats)(Values a, Values b, int operations, const Precision&, Expected&);
  Wide (*on_integers)(Wide a, Wide b);  // Null if the op takes only floats.
  int operations;                       // How many roundings float32 may need.
  std::function<Data(const Call&)> a_data;
  std::function<Data(const Call&)> b_data;
  bool cancels = false;  // The result can be far smaller than its operands.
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

template <typename Function>
void OnFloats(Values a, Values b, int operations, const Precision& precision, Expected& expected) {
  VectorizedFor(expected.size(), [=, &precision, &expected](int64_t i) {
    const double y = Function()(a[i], b[i]);
    expected.Near(i, y, ArithmeticRadius(precision, y, operations));
  });
}

// Hardware that truncates float32 loses the low bits of both operands, however small their sum is.
void AllowForTruncatedOperands(const ReferenceInputs& in, Values a, Values b, Expected& expected) {
  const double loss = in.precision.float32_movement;
  const auto is_float32 = [](const auto& x) { return x && x->dtype == DType::kFloat32; };
  if (loss == 0 || std::ranges::none_of(in.call.inputs, is_float32)) return;
  for (int64_t i = 0; i < expected.size(); ++i) {
    const double radius = loss * std::max(FiniteMagnitude(a[i]), FiniteMagnitude(b[i]));
    expected.Between(i, expected.low(i) - radius, expected.high(i) + radius);
  }
}

// `a` and `b` have a value for each element.
void Expect(const Row& op, const ReferenceInputs& in, Values a, Values b, Expected& expected) {
  const DType dtype = in.call.input(0).dtype;
  if (!IsInteger(dtype)) {
    op.on_floats(a, b, op.operations, in.precision, expected);
    if (op.cancels) AllowForTruncatedOperands(in, a, b, expected);
    return;
  }
  for (int64_t i = 0; i < expected.size(); ++i) {
    const Wide exact = op.on_integers(static_cast<int64_t>(a[i]), static_cast<int64_t>(b[i]));
    expected.Exactly(i, static_cast<double>(WrapInteger(dtype, static_cast<int64_t>(exact))));
  }
}

// A target may take the scalar as float32 or in the input's dtype, so the interval covers both.
void ScalarReference(const Row& op, const ReferenceInputs& in, Expected& expected) {
  const double scalar = in.call.args.Number("scalar");
  const double as_float = RoundTo(DType::kFloat32, scalar);
  const double as_input = RoundTo(RowMajorDType(in.call.input(0).dtype), scalar);
  Expect(op, in, in.values[0], std::vector(expected.size(), as_input), expected);
  if (as_input == as_float) return;
  Expected other(expected.size());
  Expect(op, in, in.values[0], std::vector(expected.size(), as_float), other);
  for (int64_t i = 0; i < expected.size(); ++i) {
    if (std::isnan(other.low(i)) != std::isnan(expected.low(i))) {
      expected.Undetermined(i);
    } else {
      expected.Between(i, std::min(other.low(i), expected.low(i)),
                       std::max(other.high(i), expected.high(i)));
    }
  }
}

Expanded Operand(const ReferenceInputs& in, int input) {
  return {in.values[input], in.call.shape(input), in.output_shape};
}

void TensorReference(const Row& op, const ReferenceInputs& in, Expected& expected) {
  Expect(op, in, Operand(in, 0).values(), Operand(in, 1).values(), expected);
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
          .is_elementwise = true,
          .into = "output_tensor",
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
  return ToSpec({name, summary, OnFloats<Function>, function, 1});
}

template <typename Function>
OpSpec Additive(std::string_view name, std::string_view summary, Function function) {
  return ToSpec({.name = name,
                 .summary = summary,
                 .on_floats = OnFloats<Function>,
                 .on_integers = function,
                 .operations = 1,
                 .cancels = true});
}

template <typename Function>
OpSpec Selection(std::string_view name, std::string_view summary, Function function) {
  return ToSpec({name, summary, OnFloats<Function>, function, 0});
}

template <typename Test>
OpSpec Comparison(std::string_view name, std::string_view summary, Test /*test*/) {
  auto function = []<typename T>(T a, T b) -> T { return Test()(a, b) ? 1 : 0; };
  return ToSpec({name, summary, OnFloats<decltype(function)>, function, 0, FewValues, FewValues});
}

void WhereReference(const ReferenceInputs& in, Expected& expected) {
  const Expanded condition = Operand(in, 0), a = Operand(in, 1), b = Operand(in, 2);
  VectorizedFor(expected.size(),
                [&expected, mask = condition.values(), if_set = a.values(), if_clear = b.values()](
                    int64_t i) { expected.Exactly(i, mask[i] != 0 ? if_set[i] : if_clear[i]); });
}

OpSpec Where() {
  return {.name = "where",
          .summary = "a where the condition is not zero, and else b",
          .inputs = {{.name = "condition", .data = FewValues},
                     {.name = "a"},
                     {.name = "b", .dtypes = DTypes::kClassOfPrevious}},
          .exact = true,
          .is_elementwise = true,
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
      Additive("add", "a + b", [](auto a, auto b) { return a + b; }),
      Additive("subtract", "a - b", [](auto a, auto b) { return a - b; }),
      Arithmetic("multiply", "a * b", [](auto a, auto b) { return a * b; }),
      ToSpec({"divide", "a / b", OnFloats<std::divides<>>, nullptr, 2, nullptr, AwayFromZero}),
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
