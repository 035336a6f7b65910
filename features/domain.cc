#include "features/domain.h"

#include <algorithm>
#include <numeric>

#include "features/configs.h"
#include "features/tensor_features.h"

namespace tilefuzz {
namespace {

std::string_view SupportedCallsOf(const OpSpec& op) {
  return op.description ? op.description->text.ttnn.supported : std::string_view();
}

// Nearly every op of TTNN takes these.
std::string PlainestCalls(const OpSpec& op) {
  std::vector<std::string> clauses = {"!empty", "!has(out.dtype)", "!has(out.buffer)"};
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const std::string x = InputPrefix(i);
    const std::string plain =
        Cat(x, "layout == tile && ", x, "strategy == interleaved && ", x,
            "dtype == ", op.inputs[i].dtypes == DTypes::kIndices ? "uint32" : "bfloat16");
    clauses.push_back(op.inputs[i].optional ? Cat("(!has(", x, "rank) || ", plain, ")") : plain);
  }
  return Join(clauses, " && ");
}

const Expression* LimitsOfBinding(const OpSpec& op) {
  if (SupportedCallsOf(op).empty()) return FindCondition(PlainestCalls(op));
  const described::Binding& binding = op.description->text.ttnn;
  const Expression* limits = FindCondition(Cat("(", binding.supported, ")",
                                               binding.takes_dtype ? "" : " && !has(out.dtype)",
                                               binding.takes_memory ? "" : " && !has(out.buffer)"));
  return limits != nullptr ? limits : FindCondition("false");
}

int DeparturesFrom(const Expression& limits, const StepView& step) {
  if (Holds(limits, step)) return 0;
  const std::vector<Expression> clauses = limits.Clauses();
  const std::vector<Expression> branches = limits.Branches();
  if (clauses.size() == 1 && branches.size() == 1) return 1;
  std::vector<int> each;
  for (const Expression& part : clauses.size() > 1 ? clauses : branches)
    each.push_back(DeparturesFrom(part, step));
  return clauses.size() > 1 ? std::reduce(each.begin(), each.end()) : std::ranges::min(each);
}

}  // namespace

absl::StatusOr<Domain> Domain::Parse(const std::map<std::string, std::string, std::less<>>& texts,
                                     bool is_ttnn) {
  Domain domain;
  domain.is_ttnn_ = is_ttnn;
  for (const auto& [op, text] : texts) {
    if (FindOp(op) == nullptr) return Within("domain", Invalid(NoSuchOp(op)));
    absl::StatusOr<Expression> limits = ParseCondition(text);
    if (!limits.ok()) return Within(Cat("domain of ", op), limits.status());
    domain.limits_.emplace(op, *std::move(limits));
  }
  return domain;
}

const Expression* Domain::LimitsOf(std::string_view op) const {
  // What TTNN's adapter says of an op is about the shipped description of it.
  if (is_ttnn_ && FindOp(op)->is_users()) return LimitsOfBinding(*FindOp(op));
  const auto found = limits_.find(op);
  if (found != limits_.end()) return &found->second;
  return is_ttnn_ ? LimitsOfBinding(*FindOp(op)) : nullptr;
}

bool Domain::Contains(const StepView& step) const {
  const Expression* limits = LimitsOf(step.traced.op->name);
  return limits == nullptr || Holds(*limits, step);
}

int Domain::Departures(const StepView& step) const {
  const Expression* limits = LimitsOf(step.traced.op->name);
  return limits == nullptr ? 0 : DeparturesFrom(*limits, step);
}

bool Domain::Promises(const StepView& step) const {
  if (!Contains(step)) return false;
  if (!is_ttnn_) return true;
  const auto& [op, call, inferred] = step.traced;
  // TTNN's docstrings do not say when it takes either.
  if (step.c.steps[step.index].preallocated || (call.memory && call.memory->open_shards()))
    return false;
  const auto is_supported = [&](const described::Config* config) {
    const Expression* supported = FindCondition(config->text.supported);
    return supported != nullptr && Holds(*supported, step);
  };
  return (op->is_users() ? !SupportedCallsOf(*op).empty() : limits_.contains(op->name)) &&
         std::ranges::all_of(ConfigsOf(*op, call.args), is_supported);
}

}  // namespace tilefuzz
