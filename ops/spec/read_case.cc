#include "ops/spec/read_case.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "core/case/limits.h"
#include "core/case/spec_json.h"
#include "core/file.h"
#include "ops/described/add_descriptions.h"
#include "ops/spec/call.h"
#include "ops/spec/call_note.h"
#include "ops/spec/write_case.h"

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

// A field that is left out is for the config's description to judge.
void ReadConfig(const Field& given, std::string_view keyword, const OpSpec& op, Args& args) {
  std::vector<std::string_view> fields;
  for (const ArgSpec& arg : op.args) {
    if (ConfigKeywordOf(arg.name) != keyword) continue;
    const std::string_view field = fields.emplace_back(arg.name.substr(keyword.size() + 1));
    if (given.Has(field) || field == "type") args.Set(arg.name, ReadArg(given[field], arg));
  }
  given.AllowKeys(fields);
}

Args ReadArgs(const Field& step, const OpSpec& op) {
  static const Json none = Json::object();
  const Field given = step["args"].Or(none);
  std::vector<std::string_view> names;
  for (const ArgSpec& arg : op.args) {
    const std::string_view name = arg.name.substr(0, arg.name.find('.'));
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  given.AllowKeys(names);
  Args args;
  for (const std::string_view name : names) {
    const auto arg = std::ranges::find(op.args, name, &ArgSpec::name);
    if (arg == op.args.end()) {
      if (given.Has(name)) ReadConfig(given[name], name, op, args);
    } else if (given.Has(name) || !arg->fallback) {
      args.Set(name, ReadArg(given[name], *arg));
    }
  }
  FillFixedDefaults(op, args);
  return args;
}

class CaseReader {
 public:
  explicit CaseReader(const Field& root) : root_(root) {}

  Case Read() && {
    format_ = root_.CheckFormat(kCaseFormat);
    root_.AllowKeys({"$schema", "format", "name", "source", "chip", "tensors", "steps",
                     "shapes_only", "stale_memory", "expect", "descriptions", "found", "baseline",
                     "call"});
    if (root_.Has("descriptions")) {
      RequireFormat2(root_["descriptions"]);
      AddSavedDescriptions(root_["descriptions"]);
    }
    if (root_.Has("call")) CheckCallNote(root_["call"]);
    if (root_.Has("name")) case_.name = root_["name"].String();
    if (root_.Has("source")) case_.source = root_["source"].String();
    if (root_.Has("chip")) ReadChipName(root_["chip"]);
    if (root_.Has("shapes_only")) case_.shapes_only = root_["shapes_only"].Bool();
    if (root_.Has("stale_memory")) {
      RequireFormat2(root_["stale_memory"]);
      case_.stale_memory = root_["stale_memory"].Number();
    }
    for (const auto& [name, field] : root_["tensors"].Members()) {
      if (name.empty()) field.Fail("a tensor needs a name");
      // Under "tensors" such a key may just as well be a tensor's name.
      if (name.starts_with("x_") && !(field.is_object() && field.Has("shape"))) continue;
      case_.tensors.push_back(ReadTensor(name, field));
      if (format_ < 2 && case_.tensors.back().data.kind == DataKind::kSpiked) {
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
  void ReadChipName(const Field& field) {
    case_.chip = CurrentChipName(field.String(), format_);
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

  void RequireFormat2(const Field& field) const {
    if (format_ < 2) field.Fail("needs \"format\": 2");
  }

  bool IsRead(const std::string& name) const {
    return std::ranges::any_of(
        case_.steps, [&](const Step& step) { return std::ranges::count(step.inputs, name) > 0; });
  }

  std::string ReadInputName(const Field& field, const InputSpec& role) {
    if (!field.present() && role.optional) return "";
    std::string name = field.String();
    if (overwritten_.contains(name)) {
      field.Fail(Cat("an earlier step wrote into \"", name, "\"; it is now called \"",
                     overwritten_[name], '"'));
    }
    if (!case_.Defines(name)) {
      // An "x_" entry was skipped as a note. Reading it as a tensor reports what is wrong with it.
      if (root_["tensors"].Has(name)) ReadTensor(name, root_["tensors"][name]);
      std::vector<std::string_view> defined;
      defined.reserve(case_.tensors.size() + case_.steps.size());
      for (const Input& tensor : case_.tensors) defined.push_back(tensor.name);
      for (const Step& step : case_.steps) {
        for (size_t i = 0; i < step.output_count(); ++i) defined.push_back(step.OutputAt(i));
      }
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

  void ReadOutputs(const Field& field, const OpSpec& op, Step& step) {
    const size_t count = op.outputs.size();
    if (field.Has("output") && count > 1)
      field["output"].Fail(Cat(op.name, " has ", count, " outputs; list them under \"outputs\""));
    if (field.Has("output") && field.Has("outputs")) field["outputs"].Fail("repeats \"output\"");
    if (field.Has("outputs")) RequireFormat2(field["outputs"]);
    std::vector<std::string> names;
    for (const Field& output : field.Has("outputs") || count > 1
                                   ? field["outputs"].Items(count, count)
                                   : std::vector{field["output"]}) {
      const std::string name = output.String();
      if (name.empty()) output.Fail("a tensor needs a name");
      if (case_.Defines(name) || std::ranges::count(names, name) > 0)
        output.Fail(Cat('"', name, "\" is already defined"));
      if (const std::optional<size_t> input = op.outputs[names.size()].overwrites)
        overwritten_[step.inputs[*input]] = name;
      names.push_back(name);
    }
    step.output = names[0];
    step.later_outputs.assign(names.begin() + 1, names.end());
  }

  void ReadRequests(const Field& field, const OpSpec& op, Step& step) const {
    if (field.Has("memory") || op.needs_memory) {
      step.memory = (format_ < 2 ? ReadMemoryConfig : ReadRequestedMemory)(field["memory"]);
    }
    if (field.Has("dtype") || op.needs_dtype) step.dtype = field["dtype"].Enum<DType>();
    if (!field.Has("preallocated")) return;
    const Field preallocated = field["preallocated"];
    RequireFormat2(preallocated);
    if (op.into.empty()) preallocated.Fail(Cat(op.name, " takes no preallocated output"));
    if (step.memory && step.memory->open_shards())
      preallocated.Fail("needs a memory config with a grid and a shard shape");
    step.preallocated = preallocated.Number();
  }

  void ReadStep(const Field& field) {
    field.AllowKeys(
        {"op", "inputs", "args", "memory", "dtype", "preallocated", "output", "outputs"});
    const OpSpec& op = ReadOp(field["op"]);
    Step step = {.op = std::string(op.name), .args = ReadArgs(field, op)};
    const auto last_required =
        std::ranges::find(op.inputs.rbegin(), op.inputs.rend(), false, &InputSpec::optional);
    for (const Field& input : field["inputs"].Items(
             op.inputs.rend() - last_required, op.variadic ? kMaxInputsOfStep : op.inputs.size())) {
      step.inputs.push_back(ReadInputName(input, op.input(step.inputs.size())));
    }
    while (step.inputs.back().empty()) step.inputs.pop_back();
    ReadRequests(field, op, step);
    ReadOutputs(field, op, step);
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
      if (key == "found" || key == "baseline" || key == "call" || key.starts_with("x_"))
        notes[key] = value;
    }
    if (!notes.empty()) case_.notes = ToJsonLine(notes);
  }

  const Field& root_;
  int format_ = 0;
  Case case_;
  std::map<std::string, std::string> overwritten_;  // By the outputs of in-place ops.
};

}  // namespace

const OpSpec* FindOpAsWritten(const std::string& name) {
  const OpSpec* op = FindOp(name);
  return op != nullptr ? op
                       : FindOp(absl::AsciiStrToLower(name.substr(name.find_last_of(".:") + 1)));
}

const OpSpec& ReadOp(const Field& field) {
  if (!field.present()) field.OneOf(OpNames());
  const OpSpec* op = FindOpAsWritten(field.String());
  if (op == nullptr) field.Fail(NoSuchOp(field.String()));
  return *op;
}

Case ReadCase(const Field& root) { return CaseReader(root).Read(); }

absl::StatusOr<Case> ParseCase(std::string_view text) { return ReadJson(text, ReadCase); }

}  // namespace tilefuzz
