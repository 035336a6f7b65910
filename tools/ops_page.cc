// Prints docs/ops.md from the op specs and the device model's plans. A test checks that the page is
// current.
#include <algorithm>
#include <iostream>
#include <map>
#include <set>

#include "ops/described/op.h"
#include "ops/plan/device_op.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kIntroduction = R"(# Ops

<!-- Generated: build/ops_page > docs/ops.md -->

The built-in ops come first, and then the [shipped descriptions](#shipped-descriptions) of TTNN's other ops.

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

constexpr std::string_view kOnShippedOps = R"(
## Shipped descriptions

These are [described](your-op.md) in `targets/python/tilefuzz/ops/`, with references in torch. The TTNN
targets and `torch` have them all, and a Python target those that it lists. The device model has `split`,
`topk`, `gather`, `cumsum`, `batch_norm`, `scaled_dot_product_attention` and the matmul's
`MatmulMultiCoreReuseProgramConfig`. A target that does not know a shipped config is called without it.

- A **form** is another way to call an op, and is named after it: `ge_scalar`, `split_in_three`.
  `--op ge` includes the forms of `ge`.
- `tilefuzz list ops --target ttnn-dry` shows each signature, and then which of the installed release's ops
  cannot be fuzzed, and why.
- An op file may describe an op of the same name, which then takes the shipped one's place.
- The creation ops take the shape, dtype and layout of an input, which they do not read. A complex tensor is
  two inputs or outputs.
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
  std::vector<std::string> args;
  for (const ArgSpec& arg : op.args) {
    if (ConfigKeywordOf(arg.name).empty()) args.push_back(DescribeArg(arg));
  }
  return Cat("| `", op.name, "` | ", Join(inputs), " | ", Join(args), " | ", DescribeDTypes(op),
             " | ", op.summary, " |\n");
}

void PrintBuiltInOps() {
  // Both lists are in the order of the families.
  auto plans = DeviceFamilies().begin();
  const std::span<const OpSpec> ops = BuiltInOps();
  for (auto op = ops.begin(); op != ops.end(); ++plans) {
    const std::string_view family = op->family;
    std::cout << Cat("\n## ", family,
                     "\n\n| Op | Inputs | Arguments | Dtypes | Gives |\n|---|---|---|---|---|\n");
    for (; op != ops.end() && op->family == family; ++op) std::cout << Row(*op);
    std::cout << Cat("\nVariants: `", Join(plans->variants, "`, `"), "`.\n");
  }
}

void PrintShippedOps() {
  std::map<std::string_view, std::vector<std::string_view>> by_family;
  std::map<std::string, std::set<std::string>> by_config;
  for (const OpSpec& op : AllOps()) {
    if (op.shipped) by_family[op.family].push_back(op.name);
    for (const auto& config : op.configs)
      by_config[Cat(config->text.keyword, "=", config->text.type)].emplace(op.family);
  }
  std::cout << kOnShippedOps << "\n| Family | Ops and forms |\n|---|---|\n";
  for (const auto& [family, names] : by_family)
    std::cout << Cat("| ", family, " | ", Join(names), " |\n");
  std::cout << "\n| Config | Given to ops of |\n|---|---|\n";
  for (const auto& [config, families] : by_config)
    std::cout << Cat("| `", config, "` | ", Join(families), " |\n");
}

}  // namespace
}  // namespace tilefuzz

int main() {
  std::cout << tilefuzz::kIntroduction;
  tilefuzz::PrintBuiltInOps();
  tilefuzz::PrintShippedOps();
}
