#include "corpus/import/lowering.h"

#include <algorithm>

#include "ops/spec/op_spec.h"

namespace tilefuzz::importing {
namespace {

void Binary(std::string_view op, Draft& draft) {
  if (draft.Get(Draft::kByNameOnly, {"alpha"}).Number(1) != 1) LeaveOut("its alpha is not 1");
  if (draft.Get(Draft::kByNameOnly, {"rounding_mode", "round_mode"}).present()) {
    LeaveOut("it rounds the quotient");
  }
  const CallArg a = draft.First();
  const CallArg b = draft.Get(1, {"other", "input_tensor_b", "input_b", "value", "scalar"});
  if (b.If<double>() != nullptr) return draft.Apply(op, {{"scalar", b.Number()}});
  draft.AddStep(op, {draft.AddOperand(a, b.Tensor()), draft.AddTensor(b.Tensor())});
}

// The larger or smaller of x and each bound, which is how TTNN composes it too.
void Clamp(const CallArg& low, const CallArg& high, Draft& draft) {
  if (!low.present() && !high.present()) LeaveOut("it has no bound");
  std::string x = draft.AddTensor(draft.First().Tensor());
  for (const auto& [op, bound] : {std::pair("maximum", low), std::pair("minimum", high)}) {
    if (!bound.present()) continue;
    x = bound.If<double>() != nullptr ? draft.AddStep(op, {x}, {{"scalar", bound.Number()}})
                                      : draft.AddStep(op, {x, draft.AddTensor(bound.Tensor())});
  }
}

void Where(Draft& draft) {
  const TracedTensor condition = draft.Get(0, {"condition", "predicate"}).Tensor();
  const CallArg a = draft.Get(1, {"self", "true_value"});
  const CallArg b = draft.Get(2, {"other", "false_value"});
  const TensorSpec& spec = condition;
  TensorSpec like = spec;
  for (const CallArg& operand : {a, b}) {
    if (operand.If<TensorSpec>() != nullptr) like = operand.Tensor();
  }
  draft.AddStep("where",
                {draft.AddTensor(condition), draft.AddOperand(a, like), draft.AddOperand(b, like)});
}

// The dims whose reduction gives `output`, if only one choice does.
std::optional<Dims> ReducedDims(const Shape& input, const Shape& output, bool keepdim) {
  std::vector<Dims> choices;
  for (unsigned chosen = 1; chosen < 1U << input.rank(); ++chosen) {
    Dims dims;
    Dims left;
    bool idle = false;  // Reducing a dim of 1 that is kept does nothing.
    for (int i = 0; i < input.rank(); ++i) {
      const bool reduced = (chosen >> i & 1U) != 0;
      if (reduced) dims.push_back(i);
      if (!reduced || keepdim) left.push_back(reduced ? 1 : input[i]);
      idle = idle || (reduced && keepdim && input[i] == 1);
    }
    if (left == output.dims() && !idle) choices.push_back(dims);
  }
  return choices.size() == 1 ? std::optional(choices[0]) : std::nullopt;
}

void Reduce(std::string_view op, Draft& draft) {
  if (draft.Get(Draft::kByNameOnly, {"other"}).present()) return Binary(Cat(op, "imum"), draft);
  const bool divides = op == "var" || op == "std";
  if (divides && draft.Get(6, {"correction", "unbiased"}).Number(1) != 1) {
    LeaveOut("it does not divide by N - 1");
  }
  const CallArg dim = draft.Get(1, {"dim"});
  const bool keepdim = draft.Get(2, {"keepdim"}).Flag();
  std::optional<Dims> dims;
  if (const Shape* output = draft.OutputShapeFor(dim)) {
    dims = ReducedDims(draft.First().Tensor().shape, *output, keepdim);
  }
  if (!dims) dims = dim.present() ? dim.List() : Dims();
  draft.Apply(op, {{"keepdim", keepdim}});
  if (dims->empty()) return;
  draft.built().steps.back().args.Set("dim", op == "argmax" ? ArgValue((*dims)[0]) : *dims);
}

void ToShape(std::string_view op, Draft& draft) {
  const CallArg shape = draft.Get(1, {"shape", "size", "logical_shape", "output_shape"});
  const Shape* output = draft.OutputShapeFor(shape);
  draft.Apply(op, {{"shape", output != nullptr ? output->dims() : shape.List()}});
}

// Where all sizes differ, the output's shape tells which dim went where.
std::optional<Dims> OrderOf(const Shape& input, const Shape& output) {
  Dims order;
  for (const int64_t size : output.dims()) {
    if (std::ranges::count(input.dims(), size) != 1) return std::nullopt;
    order.push_back(std::ranges::find(input.dims(), size) - input.dims().begin());
  }
  return order;
}

void Permute(Draft& draft) {
  const CallArg dims = draft.Get(1, {"dims"});
  const Shape* output = draft.OutputShapeFor(dims);
  const std::optional<Dims> order =
      output != nullptr ? OrderOf(draft.First().Tensor().shape, *output) : std::nullopt;
  draft.Apply("permute", {{"dims", order ? *order : dims.List()}});
}

void Repeat(Draft& draft) {
  const CallArg given = draft.Get(1, {"repeats", "repeat_dims", "shape"});
  const Shape* output = draft.OutputShapeFor(given);
  Dims repeats = output != nullptr ? output->dims() : given.List();
  const Dims input = draft.First().Tensor().shape.dims().Lifted(repeats.size());
  for (int i = 0; output != nullptr && i < repeats.size(); ++i) {
    repeats[i] /= std::max<int64_t>(input[i], 1);
  }
  draft.Apply("repeat", {{"repeats", repeats}});
}

void Squeeze(Draft& draft) {
  const CallArg dim = draft.Get(1, {"dim"});
  if (dim.If<double>() != nullptr) return draft.Apply("squeeze", {{"dim", dim.Int()}});
  const Shape shape = draft.First().Tensor().shape;
  const Dims dims = dim.present() ? dim.List() : Dims();
  Dims kept;
  for (int i = 0; i < shape.rank(); ++i) {
    const bool named = std::ranges::count(dims, i) + std::ranges::count(dims, i - shape.rank()) > 0;
    if (shape[i] != 1 || (dim.present() && !named)) kept.push_back(shape[i]);
  }
  draft.Apply("reshape", {{"shape", kept}});
}

void Concat(bool stacks, Draft& draft) {
  const int64_t dim = draft.Get(1, {"dim"}).Int(0);
  std::vector<std::string> parts;
  for (const CallArg& item : draft.Get(0, {"tensors", "input_tensors"}).Items()) {
    if (!stacks && item.Tensor().shape == Shape{0}) continue;  // Torch skips it, at any rank.
    const std::string part = draft.AddTensor(item.Tensor());
    parts.push_back(stacks ? draft.AddStep("unsqueeze", {part}, {{"dim", dim}}) : part);
  }
  draft.AddStep("concat", parts, {{"dim", dim}});
}

}  // namespace

std::string AddSlice(Draft& draft, const std::string& input, const Shape& shape, Dims begin,
                     Dims end, const Dims& step) {
  for (int i = 0; i < std::min({shape.rank(), begin.size(), end.size()}); ++i) {
    begin[i] = std::clamp<int64_t>(begin[i] + (begin[i] < 0 ? shape[i] : 0), 0, shape[i]);
    end[i] = std::clamp(end[i] + (end[i] < 0 ? shape[i] : 0), begin[i], shape[i]);
  }
  return draft.AddStep("slice", {input}, {{"begin", begin}, {"end", end}, {"step", step}});
}

void AddNorm(Draft& draft, std::string_view name, const CallArg& weight, const CallArg& bias,
             double epsilon) {
  const TracedTensor x = draft.First().Tensor();
  std::vector<std::string> inputs = {draft.AddTensor(x)};
  for (const CallArg& parameter : {weight, bias}) {
    inputs.emplace_back();
    if (!parameter.present()) continue;
    // TTNN also takes them as [1, 1, W / 32, 32] in rows, or as [1, 1, 32, W] in tiles.
    TracedTensor spec = parameter.Tensor();
    const int64_t width = x.shape.width();
    if (spec.shape.rank() > 1 && (spec.shape.elements() == width || spec.shape.width() == width)) {
      draft.NoteDifference("with its weight and bias as vectors");
      spec = {{{width}, spec.dtype, Layout::kTile, {spec.memory.buffer}}, spec.origin};
    }
    inputs.back() = draft.AddTensor(spec);
  }
  draft.AddStep(name, inputs, {{"epsilon", epsilon}});
}

Dims EvenPadding(const CallArg& given, int axes) {
  if (!given.present() || given.List().size() != 2 * axes) return given.PerAxis(axes, {0});
  const Dims sides = given.List();
  if (sides[0] != sides[1] || sides[-2] != sides[-1]) LeaveOut("its padding is uneven");
  return Dims{sides[0], sides[-1]}.Slice(0, axes);
}

void AddPool(Draft& draft, std::string_view name, const TracedTensor& x, int first) {
  const Dims kernel = draft.Get(first, {"kernel_size"}).PerAxis(2, {});
  const Dims stride = draft.Get(first + 1, {"stride"}).PerAxis(2, kernel);
  const Dims padding = EvenPadding(draft.Get(first + 2, {"padding"}), 2);
  const bool is_max = name == "max_pool2d";
  const bool ceil_mode = draft.Get(first + (is_max ? 4 : 3), {"ceil_mode"}).Flag();
  draft.AddStep(
      name, {draft.AddTensor(x)},
      {{"kernel", kernel}, {"stride", stride}, {"padding", padding}, {"ceil_mode", ceil_mode}});
  if (is_max) {
    const Dims dilation = draft.Get(first + 3, {"dilation"}).PerAxis(2, {1});
    return draft.built().steps.back().args.Set("dilation", dilation);
  }
  if (!draft.Get(first + 4, {"count_include_pad"}).Flag(true) && padding != Dims{0, 0}) {
    LeaveOut("it does not count the padding");
  }
  if (draft.Get(first + 5, {"divisor_override"}).present()) LeaveOut("it has its own divisor");
}

void AddConv(Draft& draft, const TracedTensor& x, const TracedTensor& weight, const CallArg& bias,
             const ConvWindow& window) {
  const auto add_parameter = [&](const Shape& shape, const TracedTensor& given) {
    return draft.AddTensor(TracedTensor(
        {shape, RowMajorDType(given.dtype), Layout::kRowMajor, {Buffer::kHost}}, given.origin));
  };
  const bool is_2d = window.stride.size() == 2;
  const auto per_axis = [&](const Dims& dims) { return is_2d ? ArgValue(dims) : dims[0]; };
  draft.AddStep(is_2d ? "conv2d" : "conv1d",
                {draft.AddTensor(x), add_parameter(weight.shape, weight),
                 bias.present() ? add_parameter({weight.shape[0]}, bias.Tensor()) : ""},
                {{"stride", per_axis(window.stride)},
                 {"padding", per_axis(window.padding)},
                 {"dilation", per_axis(window.dilation)},
                 {"groups", window.groups}});
}

Lowerings SharedLowerings() {
  using std::bind_front;
  Lowerings all = {
      {"sub", bind_front(Binary, "subtract")},
      {"mul", bind_front(Binary, "multiply")},
      {"div", bind_front(Binary, "divide")},
      {"where", Where},
      {"clamp", [](Draft& d) { Clamp(d.Get(1, {"min"}), d.Get(2, {"max"}), d); }},
      {"clamp_min", [](Draft& d) { Clamp(d.Get(1, {"min"}), d.Get(2, {"max"}), d); }},
      {"clamp_max", [](Draft& d) { Clamp(d.Get(2, {"min"}), d.Get(1, {"max"}), d); }},
      {"hardtanh",
       [](Draft& d) {
         static const Value default_low = {-1.0};
         static const Value default_high = {1.0};
         const CallArg low = d.Get(1, {"min_val", "min"});
         const CallArg high = d.Get(2, {"max_val", "max"});
         Clamp(low.present() ? low : CallArg("", &default_low),
               high.present() ? high : CallArg("", &default_high), d);
       }},
      {"softmax",
       [](Draft& d) {
         d.Apply("softmax", {{"dim", d.Get(1, {"dim"}).Int(-1)}});
       }},
      {"reshape", bind_front(ToShape, "reshape")},
      {"view", bind_front(ToShape, "reshape")},
      {"expand", bind_front(ToShape, "expand")},
      {"permute", Permute},
      {"repeat", Repeat},
      {"squeeze", Squeeze},
      {"unsqueeze",
       [](Draft& d) {
         d.Apply("unsqueeze", {{"dim", d.Get(1, {"dim"}).Int()}});
       }},
      {"concat", bind_front(Concat, false)},
      {"stack", bind_front(Concat, true)},
  };
  for (const OpSpec& op : BuiltInOps()) {
    if (op.family == "unary") all[op.name] = [&op](Draft& d) { d.Apply(op.name); };
    if (op.family == "binary") all.emplace(op.name, bind_front(Binary, op.name));
    if (op.family == "reduction") all[op.name] = bind_front(Reduce, op.name);
  }
  all["clip"] = all["clamp"];
  return all;
}

}  // namespace tilefuzz::importing
