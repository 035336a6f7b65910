#include "ops/bindings/bindings.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/tensor/number_format.h"
#include "ops/bindings/described_call.h"
#include "ops/described/op.h"

namespace tilefuzz::python {
namespace {

// What a row's placeholders stand for. There are {op}, one for each argument, {out_shape}, the
// inputs {0}, {1}, {2} and {all}, and those that the row's function adds.
using Fields = std::map<std::string, std::string>;

absl::Status Nothing(const Call& /*call*/, Fields& /*fields*/) { return absl::OkStatus(); }

// The reference takes a scalar as float32, as TTNN does.
std::string TorchScalar(const Call& call, double value) {
  return IsInteger(call.input(0).dtype) ? Number(std::trunc(value))
                                        : Float(RoundTo(DType::kFloat32, value));
}

absl::Status Binary(const Call& call, Fields& fields) {
  fields["{b}"] = fields["{torch_b}"] = "{1}";
  fields["{like_a}"] = IsInteger(call.input(0).dtype) ? "long" : "double";
  if (call.Has(1) || !call.args.Has("scalar")) return absl::OkStatus();
  // TTNN picks an overload by the scalar's Python type.
  const double scalar = call.args.Number("scalar");
  fields["{b}"] = IsInteger(call.input(0).dtype) ? Number(scalar) : Float(scalar);
  fields["{torch_b}"] = TorchScalar(call, scalar);
  return absl::OkStatus();
}

// As a user would write them: nothing for all of them, and a number for one.
absl::Status Reduction(const Call& call, Fields& fields) {
  const Dims& dims = call.args.List("dim");
  bool is_all = dims.size() == call.shape(0).rank();
  for (int i = 0; i < dims.size(); ++i) is_all = is_all && dims[i] == i;
  fields["{dims}"] = is_all ? "None" : dims.size() == 1 ? Cat(dims[0]) : ToString(dims);
  return absl::OkStatus();
}

absl::Status Product(const Call& call, Fields& fields) {
  RETURN_IF_ERROR(Reduction(call, fields));
  const Dims& dims = call.args.List("dim");
  fields["{torch_dim}"] = dims.size() == 1 ? Cat(dims[0]) : "";
  if (dims.size() < 2) return absl::OkStatus();
  const int rank = call.shape(0).rank();
  bool is_all = dims.size() == rank;
  for (int i = 0; i < rank; ++i) {
    is_all = is_all && std::ranges::count(dims, i) + std::ranges::count(dims, i - rank) == 1;
  }
  fields["{dims}"] = "None";
  return is_all ? absl::OkStatus() : Invalid("ttnn.prod takes one dim or all of them");
}

absl::Status Affine(const Call& call, Fields& fields) {
  fields["{times_weight}"] = call.Has(1) ? " * {1}" : "";
  fields["{plus_bias}"] = call.Has(2) ? " + {2}" : "";
  fields["{width}"] = Cat(call.shape(0).width());
  return absl::OkStatus();
}

// The batch, the spatial sizes and the channels, whether or not x is flat.
absl::StatusOr<Dims> Images(const Call& call, int rank, Fields& fields) {
  Dims images = call.shape(0).dims();
  if (call.args.Has("input_size")) {
    images = call.args.List("input_size");
    images.push_back(call.shape(0).width());
  }
  if (images.size() != rank) return Invalid("the input of a conv or a pool has rank ", rank);
  fields["{images}"] = ToString(images);
  fields["{batch}"] = Cat(images[0]);
  fields["{height}"] = Cat(images[1]);
  fields["{width}"] = Cat(images[-2]);
  fields["{channels}"] = Cat(images[-1]);
  return images;
}

std::string Reshaped(const Call& call, size_t input, const Dims& shape) {
  const std::string tensor = Cat("{", input, "}");
  return call.shape(input).dims() == shape ? tensor
                                           : Cat("ttnn.reshape(", tensor, ", ", shape, ")");
}

template <int kRank>
absl::Status Conv(const Call& call, Fields& fields) {
  const Dims& weight = call.shape(1).dims();
  if (weight.size() != kRank || (call.Has(2) && call.shape(2).rank() != 1)) {
    return Invalid("a conv takes a weight of rank ", kRank, " and a bias of rank 1");
  }
  RETURN_IF_ERROR(Images(call, kRank, fields).status());
  fields["{out_channels}"] = Cat(weight[0]);
  fields["{kernel}"] = kRank == 4 ? ToString(weight.Slice(2)) : Cat(weight[2]);
  fields["{bias}"] = call.Has(2) ? Reshaped(call, 2, call.shape(2).dims().Lifted(4)) : "None";
  const std::optional<Strategy> layout = FromName<Strategy>(call.args.Word("shard_layout"));
  fields["{config}"] =
      Invoke("ttnn.Conv2dConfig", {layout ? "shard_layout=" + StrategyName(*layout) : ""});
  const auto on_device = [&](size_t i) { return call.Has(i) && !call.input(i).memory.on_host(); };
  if (!on_device(1) && !on_device(2)) return absl::OkStatus();
  return Invalid("TTNN takes a conv's weight or bias on the device as already prepared");
}

absl::Status Pool(const Call& call, Fields& fields) { return Images(call, 4, fields).status(); }

absl::Status GlobalPool(const Call& call, Fields& fields) {
  fields["{x}"] = "{0}";
  fields["{images}"] = ToString(call.shape(0));
  if (!call.args.Has("input_size")) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Dims images, Images(call, 4, fields));
  fields["{x}"] = Reshaped(call, 0, images);
  return absl::OkStatus();
}

// Of an argument that is a pair.
absl::Status FirstAndSecond(const Call& call, Fields& fields) {
  const Dims& pair = call.args.List(call.args.Has("scale") ? "scale" : "dims");
  if (pair.size() != 2) return Invalid(pair, " is not a pair");
  fields["{first}"] = Cat(pair[0]);
  fields["{second}"] = Cat(pair[1]);
  return absl::OkStatus();
}

absl::Status Slice(const Call& call, Fields& fields) {
  const Dims& begin = call.args.List("begin");
  const Dims& end = call.args.List("end");
  const Dims& step = call.args.List("step");
  Lines ranges;
  for (int i = 0; i < std::min({begin.size(), end.size(), step.size()}); ++i) {
    ranges.push_back(Cat(begin[i], ":", end[i], step[i] == 1 ? "" : Cat(":", step[i])));
  }
  fields["{ranges}"] = ranges.empty() ? "..." : Join(ranges);
  return absl::OkStatus();
}

absl::Status Pad(const Call& call, Fields& fields) {
  Lines last_dim_first;
  for (const auto& [before, after] : call.args.PairList("padding")) {
    if (before < 0 || after < 0) return Invalid("ttnn.pad takes no negative padding");
    last_dim_first.insert(last_dim_first.begin(), Cat(before, ", ", after));
  }
  fields["{torch_padding}"] = Cat("[", Join(last_dim_first), "]");
  fields["{torch_value}"] = TorchScalar(call, call.args.Number("value"));
  return absl::OkStatus();
}

absl::Status Move(const Call& call, Fields& fields) {
  fields["{device}"] = "";
  if (!call.memory->on_host() && !call.input(0).memory.on_host()) return absl::OkStatus();
  fields["{op}"] = call.memory->on_host() ? "from_device" : "to_device";
  fields["{device}"] = call.memory->on_host() ? "" : "device";
  if (call.dtype) return Invalid("ttnn.", fields["{op}"], " has no dtype parameter");
  return absl::OkStatus();
}

enum Trait : uint8_t {
  kTakesDType = 1,
  kTakesNoMemory = 2,
  kStaysOnHost = 4,  // If its input is there.
  kCrossesToHost = 8,
  kWraps = 16,     // Its integer results can leave the dtype's range.
  kAsserts = 32,   // See Reference::is_assertion.
  kUnsigned = 64,  // A negative argument would raise a bare TypeError.
};

struct Row {
  std::string_view ops;
  std::string_view ttnn;  // The arguments. A keyword whose value is None is left out.
  std::string_view torch;
  int traits = 0;
  absl::Status (*add_fields)(const Call&, Fields&) = Nothing;
};

constexpr std::string_view kReduce = "{0}, dim={dims}, keepdim={keepdim}";
constexpr std::string_view kNormalize = "{0}, epsilon={epsilon}, weight={1}, bias={2}";
constexpr std::string_view kConvolve =
    "pixel_rows(F.{op}(channels_first({0}, {images}), {1}, {2}, stride={stride}, "
    "padding={padding}, dilation={dilation}, groups={groups}))";

constexpr Row kRows[] = {
    {"add subtract multiply divide", "{0}, {b}", "torch.{op}({0}, {torch_b})", kTakesDType | kWraps,
     Binary},
    {"maximum", "{0}, {b}", "torch.clamp({0}, min={torch_b})", kTakesDType | kWraps, Binary},
    {"minimum", "{0}, {b}", "torch.clamp({0}, max={torch_b})", kTakesDType | kWraps, Binary},
    {"gt lt eq", "{0}, {b}", "torch.{op}({0}, {torch_b}).{like_a}()", kTakesDType, Binary},
    {"where", "{all}", "torch.where({0} != 0, {1}, {2})"},
    {"typecast", "{0}", "{0}", kTakesDType | kStaysOnHost},
    {"sum mean var std", kReduce, "torch.{op}({0}, dim={dim}, keepdim={keepdim})", kWraps,
     Reduction},
    {"max min", kReduce, "torch.a{op}({0}, dim={dim}, keepdim={keepdim})", 0, Reduction},
    {"prod", kReduce, "{0}.prod({torch_dim}).reshape({out_shape})", 0, Product},
    {"argmax", "{0}, dim={dim}, keepdim={keepdim}", "assert_argmax({actual}, {0}, dim={dim})",
     kAsserts},
    {"softmax", "{0}, dim={dim}", "torch.softmax({0}, dim={dim})"},
    {"layer_norm", kNormalize, "F.layer_norm({0}, [{width}], {1}, {2}, eps={epsilon})", 0, Affine},
    {"rms_norm", kNormalize,
     "{0} * torch.rsqrt({0}.square().mean(-1, keepdim=True) + {epsilon}){times_weight}{plus_bias}",
     0, Affine},
    {"matmul", "{0}, {1}", "{0} @ {1}", kTakesDType},
    {"linear", "{0}, {1}, bias={2}", "{0} @ {1}{plus_bias}", kTakesDType, Affine},
    {"conv2d",
     "input_tensor={0}, weight_tensor={1}, bias_tensor={bias}, device=device, batch_size={batch}, "
     "input_height={height}, input_width={width}, in_channels={channels}, "
     "out_channels={out_channels}, kernel_size={kernel}, stride={stride}, padding={padding}, "
     "dilation={dilation}, groups={groups}, conv_config={config}",
     kConvolve, kTakesDType | kUnsigned, Conv<4>},
    {"conv1d",
     "input_tensor={0}, weight_tensor={1}, bias_tensor={bias}, device=device, batch_size={batch}, "
     "input_length={width}, in_channels={channels}, out_channels={out_channels}, "
     "kernel_size={kernel}, stride={stride}, padding={padding}, dilation={dilation}, "
     "groups={groups}, conv_config={config}",
     kConvolve, kTakesDType | kUnsigned, Conv<3>},
    {"max_pool2d",
     "{0}, {batch}, {height}, {width}, {channels}, {kernel}, {stride}, {padding}, {dilation}, "
     "ceil_mode={ceil_mode}",
     "pixel_rows(F.max_pool2d(channels_first({0}, {images}), {kernel}, {stride}, {padding}, "
     "{dilation}, ceil_mode={ceil_mode}))",
     kTakesDType | kUnsigned, Pool},
    {"avg_pool2d",
     "{0}, {batch}, {height}, {width}, {channels}, {kernel}, {stride}, {padding}, "
     "ceil_mode={ceil_mode}",
     "pixel_rows(F.avg_pool2d(channels_first({0}, {images}), {kernel}, {stride}, {padding}, "
     "ceil_mode={ceil_mode}))",
     kTakesDType | kUnsigned, Pool},
    {"global_avg_pool2d", "{x}", "{0}.reshape({images}).mean([1, 2], keepdim=True)",
     kTakesDType | kUnsigned, GlobalPool},
    {"upsample", "{0}, {scale}", "{0}.repeat_interleave({first}, 1).repeat_interleave({second}, 2)",
     kUnsigned, FirstAndSecond},
    {"embedding", "{0}, {1}, layout={layout}", "F.embedding({0}, {1})", kTakesDType},
    {"reshape", "{0}, {shape}", "{0}.reshape({shape})", kStaysOnHost},
    {"expand", "{0}, {shape}", "{0}.expand({shape})"},
    {"permute", "{0}, {dims}", "{0}.permute({dims})"},
    {"transpose", "{0}, {first}, {second}", "{0}.transpose({first}, {second})", 0, FirstAndSecond},
    {"squeeze unsqueeze", "{0}, {dim}", "{0}.{op}({dim})", kTakesNoMemory},
    {"slice", "{0}, {begin}, {end}, {step}", "{0}[{ranges}]", 0, Slice},
    {"pad", "{0}, {padding}, {value}", "F.pad({0}, {torch_padding}, value={torch_value})",
     kStaysOnHost, Pad},
    {"concat", "[{all}], {dim}", "torch.cat([{all}], dim={dim})"},
    {"repeat", "{0}, {repeats}", "{0}.repeat({repeats})", kUnsigned},
    {"to_layout", "{0}, {layout}", "{0}", kTakesDType | kStaysOnHost},
    {"to_memory_config", "{0}, {device}", "{0}", kTakesDType | kCrossesToHost, Move},
};

// A function of one tensor needs no row, unless TTNN or torch has another name for it.
constexpr Row kTorchFunction = {"", "{0}", "torch.{op}({0})", kWraps};
constexpr Row kActivation = {"", "{0}", "F.{op}({0})"};

const Row& RowOf(const OpSpec& op) {
  const Row* row = std::ranges::find_if(kRows, [&](const Row& each) {
    return Cat(" ", each.ops, " ").find(Cat(" ", op.name, " ")) != std::string::npos;
  });
  return row != std::end(kRows) ? *row : op.is_activation ? kActivation : kTorchFunction;
}

Fields CommonFields(const OpSpec& op, const Args& args) {
  Fields fields = {{"{op}", std::string(op.name)}};
  for (const ArgSpec& arg : op.args) {
    fields[Cat("{", arg.name, "}")] = args.Has(arg.name) ? Literal(args.Value(arg.name)) : "None";
  }
  if (args.Has("layout")) fields["{layout}"] = LayoutName(*FromName<Layout>(args.Word("layout")));
  return fields;
}

std::string Fill(std::string_view pattern, const Fields& fields, Lines inputs) {
  std::ranges::replace(inputs, std::string(), std::string("None"));
  const std::string all = Join(inputs);
  inputs.resize(3, "None");
  return absl::StrReplaceAll(
      absl::StrReplaceAll(std::string(pattern), fields),
      {{"{0}", inputs[0]}, {"{1}", inputs[1]}, {"{2}", inputs[2]}, {"{all}", all}});
}

bool HasNegative(const ArgValue& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) return *number < 0;
  const auto* list = std::get_if<Dims>(&value);
  return list != nullptr && std::ranges::any_of(*list, [](int64_t entry) { return entry < 0; });
}

int TraitsOfBinding(const OpSpec& op) {
  if (op.built_in) return RowOf(op).traits;
  const described::Binding& binding = op.description->text.ttnn;
  return (binding.takes_dtype ? kTakesDType : 0) | (binding.takes_memory ? 0 : kTakesNoMemory);
}

absl::Status CheckRequests(const OpSpec& op, const Call& call) {
  const int traits = TraitsOfBinding(op);
  const std::string function = op.built_in ? Cat("ttnn.", op.name) : DescribedFunction(op);
  for (const auto& [name, value] : call.args.map()) {
    if ((traits & kUnsigned) != 0 && ConfigKeywordOf(name).empty() && HasNegative(value))
      return Invalid(function, " takes no negative ", name);
  }
  if (call.dtype && (traits & kTakesDType) == 0)
    return Invalid(function, " has no dtype parameter");
  if (!call.memory || (traits & kCrossesToHost) != 0) return absl::OkStatus();
  if ((traits & kTakesNoMemory) != 0) return Invalid(function, " has no memory_config parameter");
  const bool ends_on_host = (traits & kStaysOnHost) != 0 && call.input(0).memory.on_host();
  if (ends_on_host == call.memory->on_host()) return absl::OkStatus();
  return Invalid(function, " does not move a tensor between the host and the device");
}

// The function, and the arguments that the op itself has.
absl::StatusOr<std::pair<std::string, Lines>> PlainCall(const OpSpec& op, const Call& call,
                                                        const Lines& inputs) {
  if (!op.built_in) {
    ASSIGN_OR_RETURN(Lines arguments, DescribedArguments(op, call, inputs));
    return std::pair(DescribedFunction(op), std::move(arguments));
  }
  const Row& row = RowOf(op);
  Fields fields = CommonFields(op, call.args);
  RETURN_IF_ERROR(row.add_fields(call, fields));
  Lines arguments = absl::StrSplit(std::string(row.ttnn), ", ");
  for (std::string& argument : arguments) argument = Fill(argument, fields, inputs);
  std::erase_if(arguments, [](const std::string& argument) { return argument.ends_with("=None"); });
  return std::pair("ttnn." + fields["{op}"], std::move(arguments));
}

// A conv's row makes a config too, whose fields then join those of the step's.
void AddConfig(Lines& arguments, std::string config) {
  const size_t fields = config.find('(') + 1;
  const auto of_row = std::ranges::find_if(arguments, [&](const std::string& argument) {
    return argument.starts_with(config.substr(0, config.find('=') + 1));
  });
  if (of_row == arguments.end()) return arguments.push_back(std::move(config));
  std::string own = of_row->substr(of_row->find('(') + 1);
  own.pop_back();
  if (!own.empty() && config.find(own.substr(0, own.find('=') + 1)) == std::string::npos)
    config.insert(fields, own + ", ");
  *of_row = std::move(config);
}

}  // namespace

std::string Upper(std::string_view word) { return absl::AsciiStrToUpper(std::string(word)); }
std::string DTypeName(DType dtype) { return Cat("ttnn.", dtype); }
std::string LayoutName(Layout layout) { return Cat("ttnn.", Upper(NameOf(layout)), "_LAYOUT"); }
std::string StrategyName(Strategy strategy) {
  return Cat("ttnn.TensorMemoryLayout.", Upper(NameOf(strategy)), "_SHARDED");
}

std::string WrapInto(DType dtype, const std::string& values) {
  if (dtype == DType::kInt32) return Invoke("wrap", {values, "-(2**31)", "2**31"});
  return Invoke("wrap", {values, "0", Cat("2**", 8 * ElementBytes(dtype))});
}

absl::StatusOr<std::string> TtnnCall(const OpSpec& op, const Call& call, const Lines& inputs,
                                     const std::string& memory_config, const Lines& into) {
  RETURN_IF_ERROR(CheckRequests(op, into.empty() ? call : Call{call.inputs, call.args}));
  ASSIGN_OR_RETURN(auto plain, PlainCall(op, call, inputs));
  auto& [function, arguments] = plain;
  for (const std::string& config : ConfigArguments(op, call.args)) AddConfig(arguments, config);
  if (into.empty()) {
    arguments += {call.dtype ? "dtype=" + DTypeName(*call.dtype) : "",
                  memory_config.empty() ? "" : "memory_config=" + memory_config};
  } else {
    // A function that requires a memory config does so even if it is given its output.
    if (op.needs_memory && !memory_config.empty()) arguments += {"memory_config=" + memory_config};
    arguments += {Cat(op.into, "=", into.size() == 1 ? into[0] : Cat("(", Join(into), ")"))};
  }
  const bool returns_list = !op.built_in && op.description->text.ttnn.returns_list;
  return Invoke(function, arguments) + (returns_list ? "[0]" : "");
}

Reference TorchReference(const TracedStep& step, const Lines& inputs, const std::string& actual) {
  const Row& row = RowOf(*step.op);
  Fields fields = CommonFields(*step.op, step.call.args);
  fields["{out_shape}"] = ToString(step.inferred->output.shape);
  fields["{actual}"] = actual;
  row.add_fields(step.call, fields).IgnoreError();  // TtnnCall has seen to it.
  const std::string code = Fill(row.torch, fields, inputs);
  const DType dtype = step.inferred->natural_dtype;
  const bool wraps = (row.traits & kWraps) != 0 && IsInteger(dtype);
  return {wraps ? WrapInto(dtype, code) : code, (row.traits & kAsserts) != 0};
}

std::string TorchCall(const OpSpec& op, const Args& args, const Lines& inputs) {
  if (!op.built_in) return "";
  const Row& row = RowOf(op);
  if (row.add_fields != Nothing || (row.traits & kAsserts) != 0) return "";
  return Fill(row.torch, CommonFields(op, args), inputs);
}

}  // namespace tilefuzz::python
