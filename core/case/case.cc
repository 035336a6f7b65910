#include "core/case/case.h"

#include <algorithm>
#include <utility>

#include "core/tensor/sharding.h"
#include "core/text.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostValuesShown = 16;

std::string DescribeData(const Data& data) {
  if (data.kind == DataKind::kConstant) return Cat("all ", data.value);
  if (data.kind == DataKind::kSpiked) {
    std::string spikes = Cat("drawn from {", Join(data.values), "}");
    if (data.dims.empty()) return spikes;
    return Cat(DescribeData(data.low == data.high ? ConstantData(data.low)
                                                  : UniformData(data.low, data.high)),
               " but for spikes ", spikes);
  }
  if (data.kind == DataKind::kValues && data.values.size() <= kMostValuesShown)
    return Cat("values ", Join(data.values));
  if (data.kind != DataKind::kUniform) return Cat(data.kind, " data");
  return Cat(data.whole ? "whole numbers" : "uniform", " in [", data.low, ", ", data.high, ")");
}

// A config is written as its class is called: "program_config=Blocks(h=1, w=2)".
std::vector<std::string> DescribeArgs(const Args& args) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : args.map()) {
    const std::string_view keyword = ConfigKeywordOf(name);
    if (keyword.empty()) parts.push_back(Cat(name, "=", value));
    if (name != ConfigTypeKey(keyword)) continue;
    std::vector<std::string> fields;
    for (const auto& [key, field] : args.map()) {
      if (ConfigKeywordOf(key) == keyword && key != name)
        fields.push_back(Cat(key.substr(keyword.size() + 1), "=", field));
    }
    parts.push_back(Cat(keyword, "=", value, "(", Join(fields), ")"));
  }
  return parts;
}

}  // namespace

std::vector<std::string> Step::Outputs() const {
  std::vector<std::string> names = later_outputs;
  names.insert(names.begin(), output);
  return names;
}

std::optional<OutputPosition> Case::FindOutput(std::string_view output_name) const {
  for (size_t s = 0; s < steps.size(); ++s) {
    for (size_t i = 0; i < steps[s].output_count(); ++i) {
      if (steps[s].OutputAt(i) == output_name) return OutputPosition{s, i};
    }
  }
  return std::nullopt;
}

const Input* Case::FindTensor(std::string_view tensor_name) const {
  const auto found = std::ranges::find(tensors, tensor_name, &Input::name);
  return found == tensors.end() ? nullptr : &*found;
}

Input* Case::FindTensor(std::string_view tensor_name) {
  return const_cast<Input*>(std::as_const(*this).FindTensor(tensor_name));
}

std::string ToString(const Step& step) {
  std::vector<std::string> parts = step.inputs;
  std::ranges::replace(parts, "", "none");
  std::ranges::move(DescribeArgs(step.args), std::back_inserter(parts));
  if (step.dtype) parts.push_back(Cat("dtype=", *step.dtype));
  if (step.memory) parts.push_back(Cat("memory=", *step.memory));
  if (step.preallocated) parts.push_back(Cat("preallocated=all ", *step.preallocated));
  return Cat(Join(step.Outputs()), " = ", step.op, "(", Join(parts), ")");
}

std::string ToString(const Case& c) {
  std::string text;
  if (c.stale_memory && !c.shapes_only) text = Cat("free memory: all ", *c.stale_memory, "\n");
  for (const Input& tensor : c.tensors) {
    TensorSpec spec = tensor.spec;
    spec.memory = ResolveShardShape(spec.memory, spec.shape).value_or(spec.memory);
    text += Cat(tensor.name, ": ", spec);
    if (!c.shapes_only) text += Cat(", ", DescribeData(tensor.data));
    if (!c.shapes_only && tensor.padding != 0) text += Cat(", padding ", tensor.padding);
    text += "\n";
  }
  for (const Step& step : c.steps) text += Cat(step, "\n");
  return text;
}

}  // namespace tilefuzz
