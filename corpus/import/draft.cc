#include "corpus/import/draft.h"

#include <algorithm>
#include <cmath>

#include "core/case/limits.h"
#include "generators/edits/case_checks.h"

namespace tilefuzz::importing {
namespace {

bool IsNoneOrZero(const Value& value) {
  if (const auto* items = value.As<std::vector<Value>>())
    return std::ranges::all_of(*items, IsNoneOrZero);
  return value.is_none() || (value.As<double>() != nullptr && *value.As<double>() == 0);
}

}  // namespace

void CallArg::Fail(std::string_view wanted) const {
  if (!present()) LeaveOut(name_, " is missing");
  if (const MissingValue* lost = If<MissingValue>()) LeaveOut(name_, " ", lost->why);
  LeaveOut(name_, " is not ", wanted, " in the trace");
}

int64_t CallArg::Int() const {
  const double number = Number();
  if (number != std::trunc(number)) Fail("a whole number");
  return static_cast<int64_t>(std::clamp<double>(number, -kMaxDim, kMaxDim));
}

std::vector<CallArg> CallArg::Items() const {
  const auto& values = As<std::vector<Value>>("a list");
  if (values.size() > kMaxInputsOfStep) LeaveOut(name_, " has over ", kMaxInputsOfStep, " entries");
  std::vector<CallArg> items;
  items.reserve(values.size());
  for (const Value& value : values) items.emplace_back(name_, &value);
  return items;
}

Dims CallArg::List() const {
  if (If<double>() != nullptr) return {Int()};
  Dims list;
  for (const CallArg& item : Items()) {
    if (list.size() == kMaxRank) LeaveOut(name_, " has over ", kMaxRank, " entries");
    list.push_back(item.Int());
  }
  return list;
}

Dims CallArg::PerAxis(int axes, const Dims& absent) const {
  Dims list = present() || absent.empty() ? List() : absent;
  if (list.empty()) list = absent;
  if (list.size() == 1) return Dims::Filled(axes, list[0]);
  if (list.size() != axes) Fail(Cat("a list of ", axes));
  return list;
}

TracedTensor CallArg::Tensor() const {
  return {As<TensorSpec>("a tensor with a shape"), value_->origin.get()};
}

CallArg Draft::Read(size_t index, std::initializer_list<std::string_view> names) {
  read_[index] = true;
  const Argument& argument = call_.arguments[index];
  return {argument.name.empty() ? std::string(*names.begin()) : argument.name, &argument.value};
}

CallArg Draft::Get(int position, std::initializer_list<std::string_view> names) {
  for (size_t i = 0; i < read_.size(); ++i) {
    if (std::ranges::count(names, call_.arguments[i].name) > 0) return Read(i, names);
  }
  for (size_t i = 0; i < read_.size(); ++i) {
    if (call_.arguments[i].name.empty() && position-- == 0) return Read(i, names);
  }
  return {std::string(*names.begin()), nullptr};
}

CallArg Draft::FindText(std::string_view name, std::string_view marker) {
  CallArg named = Get(kByNameOnly, {name});
  for (size_t i = 0; i < read_.size() && !named.present(); ++i) {
    const auto* text = call_.arguments[i].value.As<std::string>();
    if (!read_[i] && call_.arguments[i].name.empty() && text != nullptr &&
        text->find(marker) != std::string::npos)
      return Read(i, {name});
  }
  return named;
}

int64_t Draft::losses() const {
  return std::ranges::count_if(differences_, [](const std::string& how) {
    return how.starts_with("without ") || how.starts_with("assuming ");
  });
}

CallArg Draft::First() {
  return Get(0, {"input", "self", "input_tensor", "input_tensor_a", "input_a", "tensor"});
}

const Shape* Draft::OutputShapeFor(const CallArg& lost) const {
  return lost.If<MissingValue>() != nullptr && call_.output_shape ? &*call_.output_shape : nullptr;
}

std::string Draft::AddTensor(const TensorSpec& spec, std::optional<double> constant) {
  return case_.tensors
      .emplace_back(Input{UnusedName(case_), spec, 0, constant ? ConstantData(*constant) : Data()})
      .name;
}

std::string Draft::AddTensor(const TracedTensor& tensor) {
  std::string name = AddTensor(tensor, std::nullopt);
  if (tensor.origin != nullptr) origins_[name] = *tensor.origin;
  return name;
}

std::string Draft::AddStep(std::string_view op, std::vector<std::string> inputs, NamedArgs args) {
  if (case_.steps.size() == kMaxSteps) LeaveOut("it takes over ", kMaxSteps, " steps");
  Step step = {.op = std::string(op), .inputs = std::move(inputs), .output = UnusedName(case_)};
  step.args.map() = args;
  case_.steps.push_back(std::move(step));
  NameOutputs(case_, case_.steps.size() - 1);
  return case_.steps.back().output;
}

std::string Draft::AddOperand(const CallArg& operand, const TensorSpec& like) {
  if (operand.If<double>() == nullptr) return AddTensor(operand.Tensor());
  NoteDifference("with a number as a tensor of rank 0");
  return AddTensor({{}, like.dtype, like.layout}, operand.Number());
}

void Draft::Apply(std::string_view op, NamedArgs args) {
  AddStep(op, {AddTensor(First().Tensor())}, args);
}

void Draft::NoteDifference(std::string how) {
  if (std::ranges::count(differences_, how) == 0) differences_.push_back(std::move(how));
}

void Draft::NoteUnreadArguments() {
  for (size_t i = 0; i < read_.size(); ++i) {
    const auto& [name, value] = call_.arguments[i];
    if (read_[i] || IsNoneOrZero(value) || name == "device" || name == "pin_memory") continue;
    // C++ traces also record defaults, so an unnamed number or missing value is not reported.
    if (!name.empty()) {
      NoteDifference(Cat("without ", name));
    } else if (value.As<double>() == nullptr && value.As<MissingValue>() == nullptr) {
      NoteDifference(Cat("without argument ", i));
    }
  }
}

}  // namespace tilefuzz::importing
