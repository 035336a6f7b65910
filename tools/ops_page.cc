// Prints docs/ops.md from the op specs and the device model's plans. A test checks that the page is
// current.
#include <algorithm>
#include <iostream>

#include "ops/plan/device_op.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kIntroduction = R"(# Ops

<!-- Generated: build/ops_page > docs/ops.md -->

Names, argument order and output conventions are TTNN's; the mathematics is torch's. The device model
takes every call that is meaningful to torch, in any layout and placement, even if TTNN refuses it.

- An input in brackets is optional, and `null` in `inputs` skips it. Only those marked (host) may be on
  the host. An argument in brackets may be left out; one with no default is required.
- A call with other dtypes than those listed is neither valid nor invalid: it is not drawn or judged.
- On the device model an output has the dtype of the first input (`embedding`: the table's; `where`:
  the second input's; `argmax`: `uint32`), unless the step asks for another. A block float that ends
  up row-major becomes `bfloat16`.
- Negative dims count from the end. Integer arithmetic is exact and wraps. A float becomes an integer
  by truncation toward zero; outside the integer's range it is not judged.
- Convolutions and pools take `[N, H, W, C]`, or with `input_size` a flat `[1, 1, N*H*W, C]`.
- Variants are the programs that the device model can launch. A run counts them in `summary.json`.
)";

std::string DescribeInput(const InputSpec& input) {
  const std::string name = Cat(input.name, input.may_be_on_host ? " (host)" : "");
  return input.optional ? Cat("[", name, "]") : name;
}

std::string DescribeArg(const ArgSpec& arg) {
  const std::string words = arg.words.empty() ? "" : Cat(" (", Join(arg.words), ")");
  if (!arg.fallback) return Cat("`", arg.name, "`", words);
  if (*arg.fallback == kMayBeAbsent) return Cat("[`", arg.name, "`]", words);
  return Cat("`", arg.name, "=", *arg.fallback, "`", words);
}

std::string_view DescribeDTypes(const OpSpec& op) {
  if (op.input(0).dtypes == DTypes::kIndices) return "integer indices";
  return op.input(0).dtypes == DTypes::kFloats ? "floats" : "all";
}

std::string Row(const OpSpec& op) {
  std::vector<std::string> inputs(op.inputs.size());
  std::ranges::transform(op.inputs, inputs.begin(), DescribeInput);
  if (op.variadic) inputs.emplace_back("...");
  std::vector<std::string> args(op.args.size());
  std::ranges::transform(op.args, args.begin(), DescribeArg);
  return Cat("| `", op.name, "` | ", Join(inputs), " | ", Join(args), " | ", DescribeDTypes(op),
             " | ", op.summary, " |\n");
}

// Both lists are in the order of the families.
void PrintPage() {
  std::cout << kIntroduction;
  auto op = AllOps().begin();
  for (const DeviceFamily& plans : DeviceFamilies()) {
    const std::string_view family = op->family;
    std::cout << Cat("\n## ", family,
                     "\n\n| Op | Inputs | Arguments | Dtypes | Gives |\n|---|---|---|---|---|\n");
    for (; op != AllOps().end() && op->family == family; ++op) std::cout << Row(*op);
    std::cout << Cat("\nVariants: `", Join(plans.variants, "`, `"), "`.\n");
  }
}

}  // namespace
}  // namespace tilefuzz

int main() { tilefuzz::PrintPage(); }
