#include "reports/export/pytest_values.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "ops/bindings/bindings.h"
#include "ops/bindings/described_call.h"
#include "ops/described/index_check.h"
#include "reports/export/pytest_tolerance.h"

namespace tilefuzz::python {
namespace {

// As float64 or int64. TTNN hands unsigned integers back in torch's signed types.
std::string Download(const std::string& tensor, DType dtype) {
  const std::string values = Cat("ttnn.to_torch(", tensor, ")");
  if (!IsInteger(dtype)) return values + ".double()";
  const bool is_unsigned = dtype == DType::kUint32 || dtype == DType::kUint16;
  return Cat(values, ".long()", is_unsigned ? Cat(" % 2**", 8 * ElementBytes(dtype)) : "");
}

std::string Widened(const std::string& values, DType dtype) {
  return IsInteger(dtype) ? values : values + ".double()";
}

std::string AssertClose(const std::string& actual, const std::string& expected,
                        const Closeness& closeness, const std::string& option = "") {
  return Invoke("torch.testing.assert_close",
                {actual, expected, "rtol=" + Number(closeness.relative),
                 "atol=" + Number(closeness.absolute), option});
}

std::string JudgedElements(DType dtype, const Allowance& allowance) {
  const bool is_integer = IsInteger(dtype);
  return Invoke("judged_elements",
                {"expected", is_integer ? Cat(LowestInteger(dtype)) : "-(2.0**127)",
                 is_integer ? Cat(HighestInteger(dtype) + 1) : "2.0**127",
                 allowance.undetermined.empty() ? "" : "but=" + Literal(allowance.undetermined)});
}

Lines AssertEachClose(const std::string& actual, const ElementLimits& limits) {
  constexpr size_t kCodesInLine = 42;
  Lines codes;
  for (size_t i = 0; i < limits.codes.size(); ++i) {
    if (i % kCodesInLine == 0) codes.emplace_back();
    absl::StrAppendFormat(&codes.back(), "%02x", limits.codes[i]);
  }
  std::ranges::transform(codes, codes.begin(), Quoted);
  return {"# Most elements must be closer than that.", Cat("limits = [", Join(codes), "]"),
          Invoke("assert_each_close", {actual, "expected", Float(limits.largest), "limits",
                                       limits.stride > 1 ? Cat("stride=", limits.stride) : ""})};
}

// A described op's reference has been called, and its outputs are in `references`.
Reference ReferenceOf(const TracedStep& step, size_t output, const Lines& inputs,
                      const std::string& actual) {
  if (step.op->built_in) return TorchReference(step, inputs, actual);
  const described::Op& op = *step.op->description;
  const std::string right = Cat("references[", output, "]");
  if (const auto& indices = op.text.outputs[output].error.index_into) {
    const int axis = std::max(described::IndexedAxis(op, output, step.call), 0);
    return {Invoke("assert_indices",
                   {actual, right, inputs[op.FindInput(indices->input).value()], Cat(axis)}),
            /*is_assertion=*/true};
  }
  const DType dtype = step.inferred->natural_dtype;
  return {IsInteger(dtype) ? WrapInto(dtype, right + ".long()") : right + ".double()"};
}

Lines CompareWithTorch(const TracedStep& step, const Reference& reference,
                       const std::string& actual, const Allowance& allowance) {
  if (reference.is_assertion) return {reference.code};
  const DType computed = step.inferred->natural_dtype;
  const DType stored = step.inferred->output.dtype;
  Lines lines = {"expected = " + reference.code};
  if (IsInteger(stored) && computed != stored) {
    lines +=
        {"expected = " + (IsInteger(computed) ? WrapInto(stored, "expected") : "expected.trunc()")};
  }
  const std::string option = IsInteger(computed) == IsInteger(stored) ? "" : "check_dtype=False";
  const bool has_gaps = allowance.some_out_of_range || !allowance.undetermined.empty();
  if (has_gaps) lines.push_back("judged = " + JudgedElements(stored, allowance));
  const std::string mask = has_gaps ? "[judged]" : "";
  lines.push_back(AssertClose(actual + mask, "expected" + mask, allowance.closeness, option));
  if (allowance.limits) lines += AssertEachClose(actual, *allowance.limits);
  return lines;
}

Lines InputsInTorch(const Case& c, const Step& step, Scope& scope) {
  Lines inputs;
  for (const std::string& name : step.inputs) {
    const Input* input = c.FindTensor(name);
    const std::string values = name.empty() ? "" : scope[name].torch;
    inputs.push_back(input == nullptr ? values : Widened(values, input->spec.dtype));
  }
  return inputs;
}

}  // namespace

absl::StatusOr<Lines> CheckValues(const Case& c, std::span<const TracedStep> steps, Scope& scope) {
  if (steps.empty()) return Lines();
  ASSIGN_OR_RETURN(const auto allowances, Allowances(c, steps));
  Lines lines;
  for (size_t s = 0; s < steps.size(); ++s) {
    const Step& step = c.steps[s];
    const Lines inputs = InputsInTorch(c, step, scope);
    const auto is_checked = [&](const std::string& name) { return allowances.contains(name); };
    if (!steps[s].op->built_in && std::ranges::any_of(step.Outputs(), is_checked))
      lines += {"", "references = " + ReferenceCall(*steps[s].op, steps[s].call, inputs)};
    for (size_t i = 0; i < step.output_count(); ++i) {
      const TracedStep one = steps[s].WithOutput(i);
      const TensorSpec& spec = one.inferred->output;
      const Variables& output = scope[step.OutputAt(i)];
      lines += {"", Cat(output.torch, " = ", Download(output.ttnn, spec.dtype))};
      if (is_checked(step.OutputAt(i))) {
        lines += CompareWithTorch(one, ReferenceOf(one, i, inputs, output.torch), output.torch,
                                  allowances.at(step.OutputAt(i)));
      } else if (spec.shape.elements() > 0) {
        lines += Comment("For these inputs any values can be right.");
      }
      if (const std::string written = DestinationOf(step, *one.op, i); !written.empty()) {
        lines += {AssertClose(Download(scope[written].ttnn, spec.dtype), output.torch, {},
                              "equal_nan=True")};
      }
    }
  }
  return lines;
}

Lines CheckUnchanged(const Input& input, const Variables& variables) {
  const DType dtype = input.spec.dtype;
  return {AssertClose(Download(variables.ttnn, dtype), Widened(variables.torch, dtype), {},
                      "equal_nan=True")};
}

}  // namespace tilefuzz::python
