#include "ops/spec/read_case.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/case/limits.h"
#include "core/case/spec_json.h"
#include "core/file.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

int64_t ReadInt(const Field& field) { return field.Integer(-kMaxDim, kMaxDim); }

Dims ReadList(const Field& field, const ArgSpec& arg) {
  if (!field.is_list() && arg.kind == ArgKind::kAxes && arg.length == 0) return {ReadInt(field)};
  if (!field.is_list() && arg.kind == ArgKind::kList && arg.length > 0) {
    return Dims::Filled(arg.length, ReadInt(field));
  }
  Dims list;
  for (const Field& item : field.Items(arg.length, arg.length > 0 ? arg.length : kMaxRank)) {
    list.push_back(ReadInt(item));
  }
  return list;
}

ArgValue ReadArg(const Field& field, const ArgSpec& arg) {
  switch (arg.kind) {
    case ArgKind::kBool:
      return field.Bool();
    case ArgKind::kInt:
    case ArgKind::kAxis:
    case ArgKind::kNewAxis:
      return ReadInt(field);
    case ArgKind::kNumber:
      return field.Number();
    case ArgKind::kWord:
      return std::string(arg.words[field.OneOf(arg.words)]);
    case ArgKind::kList:
    case ArgKind::kAxes:
    case ArgKind::kPerAxis:
      return ReadList(field, arg);
    case ArgKind::kPairsPerAxis:
      break;
  }
  Pairs pairs;
  for (const Field& item : field.Items(0, kMaxRank)) {
    const std::vector<Field> pair = item.Items(2, 2);
    pairs.push_back({ReadInt(pair[0]), ReadInt(pair[1])});
  }
  return pairs;
}

Args ReadArgs(const Field& step, const OpSpec& op) {
  static const Json none = Json::object();
  const Field given = step["args"].Or(none);
  std::vector<std::string_view> names(op.args.size());
  std::ranges::transform(op.args, names.begin(), &ArgSpec::name);
  given.AllowKeys(names);
  Args args;
  for (const ArgSpec& arg : op.args) {
    if (given.Has(arg.name) || !arg.fallback) args.Set(arg.name, ReadArg(given[arg.name], arg));
  }
  FillFixedDefaults(op, args);
  return args;
}

class CaseReader {
 public:
  explicit CaseReader(const Field& root) : root_(root) {}

  Case Read() && {
    const int format = root_.CheckFormat(kCaseFormat);
    root_.AllowKeys({"$schema", "format", "name", "source", "chip", "tensors", "steps",
                     "shapes_only", "stale_memory", "expect", "found", "baseline"});
    if (root_.Has("name")) case_.name = root_["name"].String();
    if (root_.Has("source")) case_.source = root_["source"].String();
    if (root_.Has("chip")) ReadChipName(root_["chip"], format);
    if (root_.Has("shapes_only")) case_.shapes_only = root_["shapes_only"].Bool();
    if (root_.Has("stale_memory")) {
      if (format < 2) root_["stale_memory"].Fail("needs \"format\": 2");
      case_.stale_memory = root_["stale_memory"].Number();
    }
    for (const auto& [name, field] : root_["tensors"].Members()) {
      if (name.empty()) field.Fail("a tensor needs a name");
      // Under "tensors" such a key may just as well be a tensor's name.
      if (name.starts_with("x_") && !(field.is_object() && field.Has("shape"))) continue;
      case_.tensors.push_back(ReadTensor(name, field));
      if (format < 2 && case_.tensors.back().data.kind == DataKind::kSpiked) {
        field["data"]["kind"].Fail("\"spiked\" needs \"format\": 2");
      }
    }
    for (const Field& step : root_["steps"].Items(1, kMaxSteps)) ReadStep(step);
    if (root_.Has("expect")) ReadExpectation(root_["expect"]);
    FillDefaultData();
    KeepNotes();
    return std::move(case_);
  }

 private:
  void ReadChipName(const Field& field, int format) {
    case_.chip = CurrentChipName(field.String(), format);
    if (HasExtension(case_.chip, ".json")) return;
    if (const auto chip = LoadChip(case_.chip); !chip.ok()) field.Fail(MessageOf(chip.status()));
  }

  static Input ReadTensor(const std::string& name, const Field& field) {
    field.AllowKeys({"shape", "dtype", "layout", "padding", "memory", "data"});
    Input tensor = {name, {ReadShape(field["shape"])}};
    if (field.Has("dtype")) tensor.spec.dtype = field["dtype"].Enum<DType>();
    if (field.Has("layout")) tensor.spec.layout = field["layout"].Enum<Layout>();
    if (field.Has("memory")) tensor.spec.memory = ReadMemoryConfig(field["memory"]);
    if (field.Has("padding")) tensor.padding = field["padding"].Number();
    tensor.data.seed = SeedFromName(name);
    if (field.Has("data")) tensor.data = ReadData(field["data"], name);
    const int64_t elements = tensor.spec.shape.elements();
    if (tensor.data.kind == DataKind::kValues && std::ssize(tensor.data.values) != elements) {
      field["data"]["values"].Fail(Cat("has ", tensor.data.values.size(), " entries, and shape ",
                                       tensor.spec.shape, " needs ", elements));
    }
    return tensor;
  }

  bool IsDefined(const std::string& name) const {
    return case_.FindTensor(name) != nullptr ||
           std::ranges::find(case_.steps, name, &Step::output) != case_.steps.end();
  }

  bool IsRead(const std::string& name) const {
    return std::ranges::any_of(
        case_.steps, [&](const Step& step) { return std::ranges::count(step.inputs, name) > 0; });
  }

  std::string ReadInputName(const Field& field, const InputSpec& role) {
    if (!field.present() && role.optional) return "";
    std::string name = field.String();
    if (!IsDefined(name)) {
      // An "x_" entry was skipped as a note. Reading it as a tensor reports what is wrong with it.
      if (root_["tensors"].Has(name)) ReadTensor(name, root_["tensors"][name]);
      std::vector<std::string_view> defined;
      defined.reserve(case_.tensors.size() + case_.steps.size());
      for (const Input& tensor : case_.tensors) defined.push_back(tensor.name);
      for (const Step& step : case_.steps) defined.push_back(step.output);
      field.Fail(
          Cat("no such tensor: ", defined.empty() ? "the case has none" : NotOneOf(name, defined)));
    }
    Input* tensor = case_.FindTensor(name);
    if (tensor != nullptr && role.is_parameter && !IsRead(name)) {
      const Field written = root_["tensors"][name];
      if (!written.Has("layout")) tensor->spec.layout = Layout::kRowMajor;
      if (!written.Has("memory")) tensor->spec.memory.buffer = Buffer::kHost;
    }
    return name;
  }

  void ReadStep(const Field& field) {
    field.AllowKeys({"op", "inputs", "args", "memory", "dtype", "output"});
    static const std::vector<std::string_view> names = OpNames();
    const OpSpec& op = AllOps()[field["op"].OneOf(names)];
    Step step = {.op = std::string(op.name), .args = ReadArgs(field, op)};
    const size_t required = std::ranges::count(op.inputs, false, &InputSpec::optional);
    for (const Field& input :
         field["inputs"].Items(required, op.variadic ? kMaxInputsOfStep : op.inputs.size())) {
      step.inputs.push_back(ReadInputName(input, op.input(step.inputs.size())));
    }
    while (step.inputs.back().empty()) step.inputs.pop_back();
    if (field.Has("memory") || op.needs_memory) step.memory = ReadMemoryConfig(field["memory"]);
    if (field.Has("dtype") || op.needs_dtype) step.dtype = field["dtype"].Enum<DType>();
    step.output = field["output"].String();
    if (step.output.empty()) field["output"].Fail("a tensor needs a name");
    if (IsDefined(step.output))
      field["output"].Fail(Cat('"', step.output, "\" is already defined"));
    case_.steps.push_back(std::move(step));
  }

  void ReadExpectation(const Field& field) {
    field.AllowKeys({"outcome", "shape", "padded_shape"});
    Expectation& expect = case_.expect;
    if (field.Has("outcome")) {
      // Nobody expects "fail" or "error", which come last.
      constexpr auto kOutcomes = EnumNames(Outcome());
      expect.outcome = static_cast<Outcome>(field["outcome"].OneOf(std::span(kOutcomes).first(3)));
    }
    if (field.Has("shape")) expect.shape = ReadShape(field["shape"]);
    if (field.Has("padded_shape")) {
      expect.padded_shape = PaddedShape(ReadSizes(field["padded_shape"]));
    }
  }

  // The first op that reads a tensor decides, so the steps are walked backwards.
  void FillDefaultData() {
    const std::vector<TracedStep> traced = Trace(case_);
    for (size_t s = traced.size(); s-- > 0;) {
      for (size_t i = case_.steps[s].inputs.size(); i-- > 0;) {
        Input* tensor = case_.FindTensor(case_.steps[s].inputs[i]);
        if (tensor == nullptr || root_["tensors"][tensor->name].Has("data")) continue;
        tensor->data = DefaultData(*traced[s].op, traced[s].call, i);
        tensor->data.seed = SeedFromName(tensor->name);
      }
    }
  }

  void KeepNotes() {
    Json notes = Json::object();
    for (const auto& [key, value] : root_.json().get_ref<const Json::object_t&>()) {
      if (key == "found" || key == "baseline" || key.starts_with("x_")) notes[key] = value;
    }
    if (!notes.empty()) case_.notes = ToJsonLine(notes);
  }

  const Field& root_;
  Case case_;
};

}  // namespace

Case ReadCase(const Field& root) { return CaseReader(root).Read(); }

absl::StatusOr<Case> ParseCase(std::string_view text) { return ReadJson(text, ReadCase); }

}  // namespace tilefuzz
