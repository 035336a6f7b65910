#include "corpus/import/chain.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "generators/edits/case_checks.h"
#include "ops/spec/call.h"
#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"
#include "properties/check.h"

namespace tilefuzz::importing {
namespace {

constexpr size_t kMostCallsInChain = 8;

// Whether the earlier call's case gives the tensor, as far as can be told without a target.
bool Gives(const LoweredCall& earlier, size_t output, const TensorSpec& tensor) {
  const absl::StatusOr<Inferred> inferred = Trace(earlier.c).back().inferred;
  if (!inferred.ok() || output >= inferred->count()) return false;
  const TensorSpec& given = inferred->at(output).output;
  return given.shape == tensor.shape && given.dtype == tensor.dtype &&
         given.layout == tensor.layout;
}

class ChainBuilder {
 public:
  explicit ChainBuilder(const CallsByNumber& calls) : calls_(calls) {}

  // In the order in which they were made.
  void Append(int64_t number) {
    const LoweredCall& call = calls_.at(number);
    chain_.chip = call.c.chip;
    std::map<std::string, std::string> names = {{"", ""}};
    for (const Input& tensor : call.c.tensors) names[tensor.name] = NameFor(tensor, call);
    for (const Step& own : call.c.steps) {
      Step& step = chain_.steps.emplace_back(own);
      for (std::string& input : step.inputs) input = names.at(input);
      step.output.clear();
      step.later_outputs.clear();
      step.output = UnusedName(chain_);
      NameOutputs(chain_, chain_.steps.size() - 1);
      for (size_t i = 0; i < own.output_count(); ++i) names[own.OutputAt(i)] = step.OutputAt(i);
    }
    outputs_[number] = chain_.steps.back().Outputs();
  }

  const Case& chain() const { return chain_; }

 private:
  std::string NameFor(Input tensor, const LoweredCall& reader) {
    const auto found = reader.origins.find(tensor.name);
    const TensorOrigin origin = found == reader.origins.end() ? TensorOrigin() : found->second;
    if (outputs_.contains(origin.call) && Gives(calls_.at(origin.call), origin.output, tensor.spec))
      return outputs_[origin.call][origin.output];
    std::string& name = supplied_[{origin.call, origin.output}];
    if (origin.call >= 0 && !name.empty() && chain_.FindTensor(name)->spec == tensor.spec)
      return name;
    name = tensor.name = UnusedName(chain_);
    chain_.tensors.push_back(std::move(tensor));
    return name;
  }

  const CallsByNumber& calls_;
  Case chain_;
  std::map<int64_t, std::vector<std::string>> outputs_;
  std::map<std::pair<int64_t, size_t>, std::string>
      supplied_;  // Several calls may read one tensor.
};

// Nothing if it is past a limit, or reads a tensor that a step has overwritten.
std::optional<Case> Joined(const std::set<int64_t>& numbers, const CallsByNumber& calls) {
  ChainBuilder builder(calls);
  for (const int64_t number : numbers) builder.Append(number);
  absl::StatusOr<Case> c = ParseCase(ToJsonLine(ToJson(builder.chain())));
  if (!c.ok() || Trace(*c).size() < c->steps.size() || !CheckLimits(*c, false).ok())
    return std::nullopt;
  return *std::move(c);
}

}  // namespace

std::optional<Case> ChainTo(int64_t number, const CallsByNumber& calls) {
  std::optional<Case> chain;
  std::set<int64_t> numbers = {number};
  std::vector<int64_t> readers = {number};
  for (size_t i = 0; i < readers.size(); ++i) {
    const LoweredCall& reader = calls.at(readers[i]);
    for (const auto& [name, origin] : reader.origins) {
      const auto earlier = calls.find(origin.call);
      if (numbers.size() == kMostCallsInChain || earlier == calls.end() ||
          numbers.contains(origin.call) || origin.call > readers[i] ||
          !Gives(earlier->second, origin.output, reader.c.FindTensor(name)->spec))
        continue;
      numbers.insert(origin.call);
      if (std::optional<Case> longer = Joined(numbers, calls)) {
        chain = std::move(longer);
        readers.push_back(origin.call);
      } else {
        numbers.erase(origin.call);
      }
    }
  }
  return chain;
}

}  // namespace tilefuzz::importing
