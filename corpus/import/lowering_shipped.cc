// Lowerings to the shipped ops. Most need no code of their own: a description says which inputs and
// arguments its op has, and where a call has them.
#include <algorithm>
#include <cmath>

#include "corpus/import/lowering.h"
#include "ops/described/op.h"
#include "ops/spec/call.h"
#include "ops/spec/op_patterns.h"

namespace tilefuzz::importing {
namespace {

// By its position, or by TTNN's keyword for it, or by one of the usual names for its place.
CallArg FindArgument(const described::OpDescription& op, const std::string& name, Draft& draft) {
  const auto renamed = op.ttnn.keywords.find(name);
  const std::string& keyword = renamed == op.ttnn.keywords.end() ? name : renamed->second;
  const std::vector<std::string>& positional = op.ttnn.positional;
  int position = static_cast<int>(std::ranges::find(positional, name) - positional.begin());
  // What we pass by name, a caller may pass in the order of the description.
  if (position == std::ssize(positional)) {
    const auto is_by_name = [&](const auto& x) {
      return std::ranges::count(positional, x.name) == 0;
    };
    const auto own = std::ranges::find(op.arguments, name, &described::ArgumentDescription::name);
    const bool is_only_one =
        own != op.arguments.end() && std::ranges::count_if(op.arguments, is_by_name) == 1;
    if (!is_only_one) position = Draft::kByNameOnly;
  }
  if (name == op.inputs[0].name && position == 0) return draft.First();
  const bool is_second = op.inputs.size() > 1 ? name == op.inputs[1].name : name == "scalar";
  if (is_second)
    return draft.Get(position, {keyword, "other", "input_tensor_b", "input_b", "tensor1"});
  return draft.Get(position, {keyword, name == "c" ? "tensor2" : keyword});
}

ArgValue ValueOf(const described::ArgumentDescription& argument, const CallArg& given) {
  if (argument.kind == ArgKind::kBool) return given.Flag();
  if (argument.kind == ArgKind::kNumber) return given.Number();
  if (argument.kind == ArgKind::kList) return given.PerAxis(argument.length, {});
  if (argument.kind != ArgKind::kWord) return given.PerAxis(1, {})[0];
  const std::string text = Lowered(given.As<std::string>("a word"));
  for (const std::string& word : argument.words) {
    if (Lowered(word) == text.substr(text.find_last_of(".:") + 1)) return word;
  }
  LeaveOut("its ", argument.name, " is not one of ", Join(argument.words));
}

bool IsConstant(const described::OpDescription& op, const std::string& argument) {
  const auto variable =
      std::ranges::find(op.variables, argument, &described::VariableDescription::argument);
  return variable->range.choices.size() == 1;
}

// A description draws its numbers from a range in which values can be judged. That they lie outside
// it in a model changes nothing about the call's shapes.
void MoveNumbersIntoRange(Draft& draft) {
  Step& step = draft.built().steps.back();
  const OpSpec& op = *FindOp(step.op);
  std::vector<std::optional<TensorSpec>> inputs;
  inputs.reserve(step.inputs.size());
  for (const std::string& name : step.inputs)
    inputs.push_back(name.empty() ? std::nullopt
                                  : std::optional(draft.built().FindTensor(name)->spec));
  Call repaired = MakeCall(op, step, inputs);
  op.repair(repaired);
  for (const ArgSpec& arg : op.args) {
    if (arg.kind != ArgKind::kNumber || !step.args.Has(arg.name)) continue;
    const double number = repaired.args.Number(arg.name);
    if (number == step.args.Number(arg.name)) continue;
    draft.NoteDifference(Cat("assuming ", arg.name, "=", number));
    step.args.Set(arg.name, number);
  }
}

void AddShippedStep(Draft& draft, std::string_view op, std::vector<std::string> inputs,
                    NamedArgs args) {
  draft.AddStep(op, std::move(inputs), args);
  MoveNumbersIntoRange(draft);
}

std::string AddIfGiven(Draft& draft, const CallArg& tensor, const Shape& shape) {
  return tensor.present() ? draft.AddTensor({shape}) : "";
}

void BatchNorm(Draft& draft) {
  TracedTensor x = draft.First().Tensor();
  if (x.shape.rank() < 2 || x.shape.rank() > 4) LeaveOut("its input has rank ", x.shape.rank());
  while (x.shape.rank() < 4) x.shape.dims().push_back(1);
  const Shape each = {1, x.shape[1], 1, 1};
  for (const char* unused : {"momentum", "cudnn_enabled"}) Named(draft, unused);
  std::vector<std::string> inputs = {draft.AddTensor(x)};
  const bool is_training = Named(draft, "training").Flag();
  if (!is_training) {
    for (const char* name : {"running_mean", "running_var"})
      inputs.push_back(AddIfGiven(draft, Named(draft, name), each));
  }
  for (const char* name : {"weight", "bias"})
    inputs.push_back(AddIfGiven(draft, Named(draft, name), each));
  AddShippedStep(draft, is_training ? "batch_norm_training" : "batch_norm", inputs,
                 {{"eps", Named(draft, "eps").Number(1e-5)}});
}

void GroupNorm(Draft& draft) {
  const Shape x = draft.First().Tensor().shape;
  if (x.rank() < 2) LeaveOut("its input has rank ", x.rank());
  for (const char* size : {"N", "C", "HxW"}) Named(draft, size);
  const Shape pixels = {x[0], 1, x.dims().Slice(2).Product(), x[1]};
  AddShippedStep(draft, "group_norm", {draft.AddTensor({pixels})},
                 {{"num_groups", draft.Get(Draft::kByNameOnly, {"group", "num_groups"}).Int()},
                  {"epsilon", Named(draft, "eps").Number(1e-5)}});
}

void Attention(Draft& draft) {
  if (Named(draft, "dropout_p").Number(0) != 0) LeaveOut("it drops weights at random");
  for (const char* unused : {"enable_gqa", "compute_log_sumexp"}) Named(draft, unused);
  const TracedTensor q = Named(draft, "query").Tensor();
  const TracedTensor k = Named(draft, "key").Tensor();
  std::vector<std::string> inputs = {draft.AddTensor(q), draft.AddTensor(k),
                                     draft.AddTensor(Named(draft, "value").Tensor())};
  if (const CallArg mask = draft.Get(Draft::kByNameOnly, {"attn_mask", "attn_bias"});
      mask.present()) {
    const Shape full = {mask.Tensor().shape.dims().Lifted(4)[0], 1, q.shape.height(),
                        k.shape.height()};
    if (full.dims() != mask.Tensor().shape.dims().Lifted(4))
      draft.NoteDifference("with one full mask for all heads");
    inputs.push_back(draft.AddTensor({full}));
  }
  const double scale =
      Named(draft, "scale")
          .Number(1 / std::sqrt(std::max(static_cast<double>(q.shape.width()), 1.0)));
  AddShippedStep(draft,
                 Cat("scaled_dot_product_attention_",
                     q.shape.height() == k.shape.height() ? "scaled" : "across"),
                 inputs, {{"is_causal", Named(draft, "is_causal").Flag()}, {"scale", scale}});
}

// These ops take the shape of their output from an input.
void Create(std::string_view op, Draft& draft) {
  for (const char* unused : {"dtype", "layout", "memory_format", "self"}) Named(draft, unused);
  const CallArg size = Named(draft, "size");
  const CallArg value = draft.Get(Draft::kByNameOnly, {"fill_value", "s"});
  const std::string like = draft.AddTensor({Shape(size.present() ? size.List() : Dims())});
  if (op != "full") return AddShippedStep(draft, op, {like}, {});
  AddShippedStep(draft, op, {like}, {{"fill_value", value.Number()}});
}

void Arange(Draft& draft) {
  for (const char* unused : {"dtype", "layout"}) Named(draft, unused);
  const int64_t start = Named(draft, "start").Int(0);
  const int64_t step = Named(draft, "step").Int(1);
  if (step < 1) LeaveOut("it counts down");
  const int64_t count = std::max<int64_t>(CeilDiv(Named(draft, "end").Int() - start, step), 0);
  draft.AddStep("arange", {draft.AddTensor({{count}, DType::kFloat32})},
                {{"start", start}, {"step", step}});
}

}  // namespace

void LowerByDescription(const OpSpec& op, bool is_aten, Draft& draft) {
  const described::OpDescription& text = op.description->text;
  std::vector<std::string> inputs;
  for (const described::TensorDescription& input : text.inputs) {
    const CallArg given = FindArgument(text, input.name, draft);
    if (input.optional && !given.present()) {
      inputs.emplace_back();
      continue;
    }
    TracedTensor spec = given.Tensor();
    if (is_aten && !DTypeFits(input.dtypes, spec.dtype, spec.dtype))
      spec.dtype = input.indices_below.empty() ? DType::kInt32 : DType::kUint32;
    inputs.push_back(draft.AddTensor(spec));
  }
  draft.AddStep(op.name, inputs);
  Args& args = draft.built().steps.back().args;
  for (const described::ArgumentDescription& argument : text.arguments) {
    const CallArg given = FindArgument(text, argument.name, draft);
    if (given.present()) {
      args.Set(argument.name, ValueOf(argument, given));
    } else if (argument.name == "num_kv_heads") {
      args.Set(argument.name, args.Value("num_heads"));
    } else if (!argument.fallback) {
      LeaveOut(argument.name, " is missing");
    } else if (IsConstant(text, argument.name)) {
      // A form such as matmul_transposing_b is another computation, which a call must ask for.
      if (op.name != PlainFormOf(op) && *argument.fallback != ArgValue(false))
        LeaveOut(argument.name, " is missing");
      draft.NoteDifference(Cat("assuming ", argument.name, "=", *argument.fallback));
    }
  }
  MoveNumbersIntoRange(draft);
}

void LowerWithActivation(std::string_view op, Draft& draft) {
  const auto* config = draft.FindText("program_config", "ProgramConfig").If<std::string>();
  const auto* given = Named(draft, "activation").If<std::string>();
  std::string activation = given != nullptr ? *given : "";
  if (config != nullptr && given == nullptr) activation = TextAfter(*config, "fused_activation");
  const std::string kind = WordAfter(activation, "op_type");
  TracedTensor a = draft.First().Tensor();
  std::vector<std::string> inputs = {draft.AddTensor(a),
                                     draft.AddTensor(draft.Get(1, {"input_tensor_b"}).Tensor())};
  if (const CallArg bias = draft.Get(op == "linear" ? 2 : Draft::kByNameOnly, {"bias"});
      bias.present()) {
    TracedTensor spec = bias.Tensor();
    spec.shape = Shape(spec.shape.dims().Lifted(2));
    inputs.push_back(draft.AddTensor(spec));
  }
  draft.AddStep(Cat(op, "_with_activation"), inputs,
                {{"activation", kind.empty() ? Lowered(activation) : kind}});
}

Lowerings AtenLoweringsToShippedOps() {
  using std::bind_front;
  Lowerings all = {{"arange", Arange}, {"scalar_tensor", bind_front(Create, "full")}};
  for (const char* name : {"batch_norm", "native_batch_norm", "native_batch_norm_legit",
                           "native_batch_norm_legit_no_training"})
    all[name] = BatchNorm;
  for (const char* name : {"group_norm", "native_group_norm"}) all[name] = GroupNorm;
  for (const char* name :
       {"scaled_dot_product_attention", "scaled_dot_product_flash_attention",
        "scaled_dot_product_flash_attention_for_cpu", "scaled_dot_product_efficient_attention"})
    all[name] = Attention;
  for (const std::string_view name : {"new_zeros", "new_ones", "new_full"}) {
    const std::string_view plain = name.substr(name.find('_') + 1);
    all[name] = all[plain] = bind_front(Create, plain);
  }
  for (const char* name : {"empty", "lift_fresh", "lift_fresh_copy"})
    all[name] = [](Draft&) { LeaveOut("it computes nothing"); };
  return all;
}

}  // namespace tilefuzz::importing
