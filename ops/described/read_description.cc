#include "ops/described/read_description.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/tensor/precision_json.h"
#include "ops/described/read_variables.h"
#include "ops/described/signature.h"

namespace tilefuzz::described {
namespace {

using Role = VariableDescription::Role;

template <typename T>
std::vector<std::string_view> NamesOfAll(const std::vector<T>& items) {
  std::vector<std::string_view> names(items.size());
  std::ranges::transform(items, names.begin(), &T::name);
  return names;
}

std::string ReadOneOf(const Field& field, const std::vector<std::string_view>& names) {
  std::string name = field.String();
  if (std::ranges::count(names, name) == 0) field.Fail(NotOneOf(name, names));
  return name;
}

std::vector<std::string> ReadSomeOf(const Field& field,
                                    const std::vector<std::string_view>& names) {
  std::vector<std::string> some;
  if (!field.present()) return some;
  for (const Field& item : field.is_list() ? field.Items() : std::vector{field})
    some.push_back(ReadOneOf(item, names));
  return some;
}

// A name in an input's pattern declares a variable, unless it is declared already.
void DeclareVariablesOfInputs(OpDescription& op) {
  const auto declare = [&](const VariableDescription& variable) {
    const bool is_new =
        std::ranges::count(op.variables, variable.name, &VariableDescription::name) == 0;
    if (is_new) op.variables.push_back(variable);
    return is_new;
  };
  for (const TensorDescription& input : op.inputs) {
    if (!input.count.empty()) declare({input.count, Role::kSize, {.low = "1"}});
    for (const DimDescription& dim : input.dims) {
      if (dim.is_group) declare({dim.size, Role::kDims});
      for (const std::string& name : NamesIn(dim.size)) declare({name, Role::kSize, {.low = "1"}});
      if (!dim.axis.empty() && declare({dim.axis, Role::kAxis, {}, dim.axis}))
        op.arguments.push_back({dim.axis, ArgKind::kAxis});
    }
  }
}

void ReadInputOptions(const Field& field, TensorDescription& input) {
  field.AllowKeys({"dtypes", "data", "only_if", "indices_below"});
  if (field.Has("dtypes")) {
    constexpr std::array<std::string_view, 5> kNames = {"any", "floats", "integers",
                                                        "like_previous", "same_as_previous"};
    input.dtypes = static_cast<DTypes>(field["dtypes"].OneOf(kNames));
  }
  if (field.Has("data")) {
    const std::vector<Field> ends = field["data"].Items(2, 2);
    input.data = UniformData(ends[0].Number(), ends[1].Number());
    if (!(input.data->low <= input.data->high) ||
        !std::isfinite(input.data->high - input.data->low))
      field["data"].Fail("must be two finite numbers, the lower one first");
  }
  input.only_if = ReadExpression(field["only_if"]);
  if (!input.only_if.empty() && !input.optional)
    field["only_if"].Fail(Cat("write ", input.name, "? in the signature, as it may be left out"));
  input.indices_below = ReadExpression(field["indices_below"]);
  if (!input.indices_below.empty()) input.dtypes = DTypes::kIndices;
}

void ReadOutputOptions(const Field& field, const OpDescription& op, TensorDescription& output) {
  field.AllowKeys({"dtype", "layout"});
  if (field.Has("layout")) output.layout = field["layout"].Enum<Layout>();
  if (!field.Has("dtype")) return;
  std::vector<std::string_view> names = NamesOfAll(op.inputs);
  std::ranges::copy(EnumNames(DType()), std::back_inserter(names));
  const std::string name = ReadOneOf(field["dtype"], names);
  output.dtype = FromName<DType>(name);
  if (!output.dtype) output.dtype_of = name;
}

void ReadTensorOptions(const Field& field, OpDescription& op) {
  if (!field.present()) return;
  for (const auto& [name, options] : field.Members()) {
    const auto input = std::ranges::find(op.inputs, name, &TensorDescription::name);
    const auto output = std::ranges::find(op.outputs, name, &TensorDescription::name);
    if (input != op.inputs.end()) {
      ReadInputOptions(options, *input);
    } else if (output != op.outputs.end()) {
      ReadOutputOptions(options, op, *output);
    } else {
      options.Fail("the signature has no tensor of that name");
    }
  }
}

double ReadAllowance(const Field& field) {
  const double allowance = field.present() ? field.Number() : 0;
  if (!(allowance >= 0 && std::isfinite(allowance))) field.Fail("must be finite and not negative");
  return allowance;
}

ErrorModel ReadErrorModel(const Field& field, const OpDescription& op) {
  field.AllowKeys({"smooth", "sum", "index_into", "unchecked"});
  const std::vector<std::string_view> inputs = NamesOfAll(op.inputs);
  ErrorModel model = {.unchecked = field.Has("unchecked") && field["unchecked"].Bool()};
  if (const Field smooth = field["smooth"]; smooth.present()) {
    smooth.AllowKeys({"of", "relative", "absolute"});
    model.smooth = {ReadSomeOf(smooth["of"], inputs),
                    {ReadAllowance(smooth["relative"]), ReadAllowance(smooth["absolute"])}};
  }
  if (const Field sum = field["sum"]; sum.present()) {
    sum.AllowKeys({"terms", "of"});
    model.sum = {ReadExpression(sum["terms"]), ReadSomeOf(sum["of"], inputs)};
    if (model.sum->terms.empty() || model.sum->inputs.empty()) sum.Fail("needs terms and of");
  }
  if (const Field index = field["index_into"]; index.present()) {
    index.AllowKeys({"input", "gives"});
    model.index_into = {
        ReadOneOf(index["input"], inputs),
        index.Has("gives") ? ReadOneOf(index["gives"], NamesOfAll(op.outputs)) : ""};
  }
  if ((model.smooth || model.sum ? 1 : 0) + (model.index_into ? 1 : 0) + (model.unchecked ? 1 : 0) >
      1)
    field.Fail("only Smooth and Sum can be added");
  return model;
}

void ReadErrorModels(const Field& field, OpDescription& op) {
  if (field.is_list() && field.Items().size() != op.outputs.size())
    field.Fail(
        Cat("needs one error model, or one for each of the ", op.outputs.size(), " outputs"));
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    op.outputs[i].error = ReadErrorModel(field.is_list() ? field.Items()[i] : field, op);
  }
}

void ReadBinding(const Field& field, OpDescription& op) {
  if (!field.present()) return;
  field.AllowKeys({"function", "positional", "keywords", "into", "supported", "dtype",
                   "memory_config", "returns_list", "reshards", "negative_dims", "own_call"});
  Binding& binding = op.ttnn;
  std::vector<std::string_view> names = NamesOfAll(op.inputs);
  std::ranges::copy(NamesOfAll(op.arguments), std::back_inserter(names));
  if (field.Has("function")) binding.function = ReadPathInTtnn(field["function"]);
  if (field.Has("positional")) binding.positional = ReadSomeOf(field["positional"], names);
  if (field.Has("keywords")) {
    for (const auto& [name, keyword] : field["keywords"].Members()) {
      if (std::ranges::count(names, name) == 0) keyword.Fail(NotOneOf(name, names));
      binding.keywords[name] = keyword.present() ? ReadName(keyword) : "";
    }
  }
  if (field.Has("into")) binding.into = ReadName(field["into"]);
  binding.supported = field["supported"].StringOr("");
  const auto flag = [&](const char* key) { return field.Has(key) && field[key].Bool(); };
  const Field memory = field["memory_config"];
  binding.needs_memory = memory.is_string() && ReadOneOf(memory, {"required"}) == "required";
  binding.takes_memory = binding.needs_memory || !memory.present() || memory.Bool();
  binding.takes_dtype = flag("dtype");
  binding.returns_list = flag("returns_list");
  binding.reshards = flag("reshards");
  binding.takes_negative_dims = !field.Has("negative_dims") || flag("negative_dims");
  binding.has_own_call = flag("own_call");
  if (binding.returns_list && op.outputs.size() > 1)
    field["returns_list"].Fail("is only for an op with one output");
}

absl::StatusOr<OpDescription> WithoutVariables(std::string_view name, std::string_view signature) {
  ASSIGN_OR_RETURN(Signature tensors, ParseSignature(signature));
  OpDescription op = {.name = std::string(name),
                      .summary = std::string(signature),
                      .family = std::string(name),
                      .inputs = std::move(tensors.inputs),
                      .outputs = std::move(tensors.outputs),
                      .ttnn = {.function = std::string(name)}};
  for (const TensorDescription& input : op.inputs) {
    if (!input.optional) op.ttnn.positional.push_back(input.name);
  }
  return op;
}

}  // namespace

absl::StatusOr<OpDescription> DescriptionOfSignature(std::string_view name,
                                                     std::string_view signature) {
  ASSIGN_OR_RETURN(OpDescription op, WithoutVariables(name, signature));
  DeclareVariablesOfInputs(op);
  return op;
}

OpDescription ReadOpDescription(const Field& field) {
  field.AllowKeys({"name", "file", "family", "signature", "variables", "tensors", "error",
                   "requires", "work", "reference", "ttnn"});
  OpDescription op = field["signature"].Checked(
      WithoutVariables(ReadName(field["name"]), field["signature"].String()));
  if (field.Has("family")) op.family = ReadName(field["family"]);
  if (field.Has("variables")) {
    for (const auto& [name, variable] : field["variables"].Members()) {
      if (std::ranges::count(op.inputs, name, &TensorDescription::name) > 0)
        variable.Fail("is also the name of an input");
      ReadVariable(variable, name, "", op.variables, op.arguments);
    }
  }
  DeclareVariablesOfInputs(op);
  ReadTensorOptions(field["tensors"], op);
  ReadErrorModels(field["error"], op);
  op.requires_that = ReadExpression(field["requires"]);
  op.work = ReadExpression(field["work"]);
  op.has_reference = !field.Has("reference") || field["reference"].Bool();
  ReadBinding(field["ttnn"], op);
  return op;
}

ConfigDescription ReadConfigDescription(const Field& field) {
  field.AllowKeys({"op", "keyword", "type", "file", "when", "supported", "requires", "percent",
                   "fields", "precision"});
  ConfigDescription config = {.op = ReadName(field["op"]),
                              .keyword = ReadName(field["keyword"]),
                              .type = ReadPathInTtnn(field["type"]),
                              .when = field["when"].StringOr(""),
                              .supported = field["supported"].StringOr(""),
                              .requires_that = ReadExpression(field["requires"])};
  if (field.Has("percent")) config.percent = static_cast<int>(field["percent"].Integer(1, 100));
  for (const auto& [name, variable] : field["fields"].Members()) {
    if (name == "type") variable.Fail("a field cannot be named type");
    if (!variable.present()) {
      config.fields_of_none.push_back(CheckedName(variable, name));
      continue;
    }
    ReadVariable(variable, name, config.keyword + ".", config.variables, config.arguments);
    if (config.variables.back().role != Role::kArgument)
      variable.Fail("a config's field is an Int, Divisor, Real, Bool, Choice, List or constant");
  }
  if (field.Has("precision")) {
    for (const Field& row : field["precision"].Items()) {
      config.precision.push_back(ReadOverride(row));
    }
  }
  return config;
}

}  // namespace tilefuzz::described
