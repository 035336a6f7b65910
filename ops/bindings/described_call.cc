#include "ops/bindings/described_call.h"

#include <algorithm>

#include "ops/described/add_descriptions.h"
#include "ops/spec/call.h"

namespace tilefuzz::python {
namespace {

std::string AsTtnnTakes(const described::ArgumentDescription& argument, const ArgValue& value) {
  if (argument.ttnn_type.empty()) return Literal(value);
  const std::string type = "ttnn." + argument.ttnn_type;
  if (const auto* word = std::get_if<std::string>(&value)) return Cat(type, ".", *word);
  const Dims* list = std::get_if<Dims>(&value);
  if (list != nullptr && list->size() == 4 && type == "ttnn.CoreRange") {
    const auto corner = [&](int i) {
      return Invoke("ttnn.CoreCoord", {Join(list->Slice(i, i + 2))});
    };
    return Cat("[", Invoke(type, {corner(0), corner(2)}), "]");
  }
  return Invoke(type, {list != nullptr ? Join(*list) : Literal(value)});
}

// One for each input of the signature: a tensor, a list of them, or None.
Lines InputsBySignature(const described::Op& op, Lines inputs) {
  const size_t last = op.inputs.size() - 1;
  if (op.inputs[last].count) inputs[last] = Cat("[", Join(std::span(inputs).subspan(last)), "]");
  inputs.resize(op.inputs.size());
  std::ranges::replace(inputs, std::string(), std::string("None"));
  return inputs;
}

}  // namespace

std::string DescribedFunction(const OpSpec& op) {
  const described::Binding& binding = op.description->text.ttnn;
  return binding.has_own_call ? Cat(op.name, "_in_ttnn") : "ttnn." + binding.function;
}

absl::StatusOr<Lines> DescribedArguments(const OpSpec& op, const Call& call, const Lines& inputs) {
  const described::OpDescription& text = op.description->text;
  std::vector<std::pair<std::string, std::string>> given;
  for (const std::string& input : InputsBySignature(*op.description, inputs))
    given.emplace_back(text.inputs[given.size()].name, input);
  for (const described::ArgumentDescription& argument : text.arguments) {
    ArgValue value = call.args.Value(argument.name);
    if (argument.kind == ArgKind::kAxis && !text.ttnn.takes_negative_dims) {
      ASSIGN_OR_RETURN(const int64_t from_front,
                       Axis(std::get<int64_t>(value), call.shape(0).rank()));
      value = from_front;
    }
    // Where TTNN takes an unsigned number, Python would raise a bare TypeError.
    const auto* number = std::get_if<int64_t>(&value);
    if (argument.kind == ArgKind::kInt && number != nullptr && *number < 0 && !Infer(op, call).ok())
      return Invalid(DescribedFunction(op), " takes no such ", argument.name);
    given.emplace_back(argument.name, AsTtnnTakes(argument, value));
  }
  Lines arguments;
  for (const std::string& name : text.ttnn.positional) {
    arguments.push_back(
        std::ranges::find(given, name, &decltype(given)::value_type::first)->second);
  }
  for (const auto& [name, value] : given) {
    const auto renamed = text.ttnn.keywords.find(name);
    const std::string& keyword = renamed == text.ttnn.keywords.end() ? name : renamed->second;
    const bool is_skipped = value == "None" && !text.ttnn.has_own_call;
    if (std::ranges::count(text.ttnn.positional, name) == 0 && !keyword.empty() && !is_skipped)
      arguments.push_back(Cat(keyword, "=", value));
  }
  return arguments;
}

absl::StatusOr<std::string> DefinitionsOfCall(const OpSpec& op) {
  if (op.built_in || !op.description->text.ttnn.has_own_call) return "";
  const described::Op& described = *op.description;
  return described.code ? described.code->call_source : MissingCode(described, "TTNN call");
}

Lines ConfigArguments(const OpSpec& op, const Args& args) {
  Lines arguments;
  for (const auto& config : op.configs) {
    const described::ConfigDescription& text = config->text;
    if (FindConfig(op, args, text.keyword) != config.get()) continue;
    Lines fields;
    for (const described::ArgumentDescription& field : text.arguments) {
      if (!args.Has(field.name)) continue;
      fields.push_back(Cat(field.name.substr(text.keyword.size() + 1), "=",
                           AsTtnnTakes(field, args.Value(field.name))));
    }
    for (const std::string& field : text.fields_of_none) fields.push_back(field + "=None");
    arguments.push_back(Cat(text.keyword, "=", Invoke("ttnn." + text.type, fields)));
  }
  return arguments;
}

std::string ReferenceCall(const OpSpec& op, const Call& call, const Lines& inputs) {
  Lines arguments = InputsBySignature(*op.description, inputs);
  for (const described::ArgumentDescription& argument : op.description->text.arguments)
    arguments.push_back(Cat(argument.name, "=", Literal(call.args.Value(argument.name))));
  return Invoke(Cat(op.name, "_reference"), arguments);
}

}  // namespace tilefuzz::python
