// Lowerings for TTNN ops. Argument positions are those of the C++ functions; the positional
// arguments of the Python ones are the same.
#include <algorithm>

#include "corpus/import/lowering.h"

namespace tilefuzz::importing {
namespace {

void TtnnMatmul(std::string_view op, Draft& draft) {
  const int flags = op == "linear" ? 3 : 2;
  const auto operand = [&](const CallArg& tensor, const CallArg& transposed) {
    const std::string name = draft.AddTensor(tensor.Tensor());
    return transposed.Flag() ? draft.AddStep("transpose", {name}, {{"dims", Dims{-2, -1}}}) : name;
  };
  std::vector<std::string> inputs = {
      operand(draft.First(), draft.Get(flags, {"transpose_a"})),
      operand(draft.Get(1, {"input_tensor_b"}), draft.Get(flags + 1, {"transpose_b"}))};
  if (op == "linear") {
    const CallArg bias = draft.Get(2, {"bias"});
    if (bias.present()) inputs.push_back(draft.AddTensor(bias.Tensor()));
  }
  draft.AddStep(op, inputs);
}

void Norm(std::string_view op, Draft& draft) {
  AddNorm(draft, op, draft.Get(2, {"weight"}), draft.Get(3, {"bias"}),
          draft.Get(1, {"epsilon"}).Number(1e-12));
}

// TTNN passes the image's size beside x, which may be flat.
void SetInputSize(Draft& draft, const TensorSpec& x, const Dims& size) {
  if (x.shape.dims().Slice(0, x.shape.rank() - 1) != size) {
    draft.built().steps.back().args.Set("input_size", size);
  }
}

void Conv(int axes, Draft& draft) {
  const TracedTensor x = draft.First().Tensor();
  TracedTensor weight = draft.Get(1, {"weight_tensor"}).Tensor();
  const int64_t channels = draft.Get(3, {"in_channels"}).Int();
  const int64_t out_channels = draft.Get(4, {"out_channels"}).Int();
  Dims size = {draft.Get(5, {"batch_size"}).Int(),
               draft.Get(6, {"input_height", "input_length"}).Int()};
  if (axes == 2) size.push_back(draft.Get(7, {"input_width"}).Int());
  const Dims kernel = draft.Get(6 + axes, {"kernel_size"}).PerAxis(axes, {});
  const ConvWindow window = {draft.Get(7 + axes, {"stride"}).PerAxis(axes, {1}),
                             EvenPadding(draft.Get(8 + axes, {"padding"}), axes),
                             draft.Get(9 + axes, {"dilation"}).PerAxis(axes, {1}),
                             draft.Get(10 + axes, {"groups"}).Int(1)};
  Shape unprepared = {out_channels, channels / std::max<int64_t>(window.groups, 1)};
  for (const int64_t side : kernel) unprepared.dims().push_back(side);
  if (weight.shape != unprepared)
    draft.NoteDifference("with its weight as it was before TTNN prepared it");
  weight.shape = unprepared;
  AddConv(draft, x, weight, draft.Find<TensorSpec>({"bias_tensor"}), window);
  SetInputSize(draft, x, size);

  const CallArg config = draft.Get(Draft::kByNameOnly, {"conv_config"});
  if (config.If<std::string>() == nullptr) return;
  draft.NoteDifference("with only some fields of its conv_config");
  const std::string layout = WordAfter(*config.If<std::string>(), "shard_layout");
  if (layout.ends_with("_sharded")) {
    draft.built().steps.back().args.Set("shard_layout", layout.substr(0, layout.find('_')));
  }
}

void TtnnPool(std::string_view op, Draft& draft) {
  const TracedTensor x = draft.First().Tensor();
  if (draft.Get(4, {"channels"}).Int() != x.shape.width()) LeaveOut("its channels are padded");
  AddPool(draft, op, x, 5);
  SetInputSize(draft, x,
               {draft.Get(1, {"batch_size"}).Int(), draft.Get(2, {"input_h"}).Int(),
                draft.Get(3, {"input_w"}).Int()});
}

void TtnnUpsample(Draft& draft) {
  const CallArg mode = draft.Get(2, {"mode"});
  if (mode.present() && mode.As<std::string>("a word") != "nearest") LeaveOut("it interpolates");
  const CallArg given = draft.Get(1, {"scale_factor"});
  const Shape x = draft.First().Tensor().shape;
  const Shape* output = draft.OutputShapeFor(given);
  const bool shows = output != nullptr && output->rank() == 4 && x.rank() == 4 && x.elements() > 0;
  draft.Apply("upsample", {{"scale", shows ? Dims{(*output)[1] / x[1], (*output)[2] / x[2]}
                                           : given.PerAxis(2, {})}});
}

void TtnnEmbedding(Draft& draft) {
  TracedTensor table = draft.Get(1, {"weight"}).Tensor();
  if (table.shape.rank() > 2 && table.shape.planes() == 1) {
    table.shape = {table.shape.height(), table.shape.width()};
    draft.NoteDifference("with its table as a matrix");
  }
  draft.AddStep("embedding", {draft.AddTensor(draft.First().Tensor()), draft.AddTensor(table)});
  if (const CallArg layout = draft.Find<Layout>({"layout"}); layout.present()) {
    draft.built().steps.back().args.Set("layout", Cat(layout.As<Layout>("a layout")));
  }
}

void TtnnSlice(Draft& draft) {
  const TracedTensor x = draft.First().Tensor();
  const Dims begin = draft.Get(1, {"slice_start", "starts", "begins"}).List();
  const Dims end = draft.Get(2, {"slice_end", "ends"}).List();
  const CallArg step = draft.Get(3, {"slice_step", "steps", "step"});
  AddSlice(draft, draft.AddTensor(x), x.shape, begin, end,
           step.present() ? step.List() : Dims::Filled(begin.size(), 1));
}

// Either pairs for the last dims, or the output's shape and where the input starts in it.
void TtnnPad(Draft& draft) {
  const Shape x = draft.First().Tensor().shape;
  const std::vector<CallArg> items = draft.Get(1, {"padding", "output_padded_shape"}).Items();
  const bool by_shape = !items.empty() && items[0].If<double>() != nullptr;
  const Dims start = by_shape ? draft.Get(2, {"input_tensor_start"}).PerAxis(x.rank(), {}) : Dims();
  if (std::ssize(items) > x.rank()) LeaveOut("its padding has more dims than its input");
  Pairs padding(x.rank() - items.size());
  for (const CallArg& item : items) {
    const int64_t dim = std::ssize(padding);
    const Dims pair =
        by_shape ? Dims{start[dim], item.Int() - start[dim] - x[dim]} : item.PerAxis(2, {});
    padding.push_back({pair[0], pair[1]});
  }
  const double value = draft.Get(by_shape ? 3 : 2, {"value"}).Number(0);
  draft.Apply("pad", {{"padding", padding}, {"value", value}});
}

void TtnnTranspose(Draft& draft) {
  const Dims dims = {draft.Get(1, {"dim1"}).Int(), draft.Get(2, {"dim2"}).Int()};
  draft.Apply("transpose", {{"dims", dims}});
}

void ToLayout(std::optional<Layout> layout, Draft& draft) {
  if (!layout) layout = draft.Find<Layout>({"layout"}).As<Layout>("a layout");
  draft.Apply("to_layout", {{"layout", Cat(*layout)}});
}

// `default_buffer` is where the tensor goes if the call names no memory.
void Move(std::optional<Buffer> default_buffer, Draft& draft) {
  draft.Apply("to_memory_config");
  const CallArg memory =
      draft.Get(default_buffer ? Draft::kByNameOnly : 1,
                {"memory_config", "sharded_memory_config", "output_memory_config"});
  draft.built().steps.back().memory = default_buffer && !memory.present()
                                          ? MemoryConfig{*default_buffer}
                                          : memory.As<MemoryConfig>("a memory config");
}

void ToDevice(Draft& draft) {
  draft.Get(1, {"device"});
  Move(Buffer::kDram, draft);
}

void ToRank4(Draft& draft) {
  draft.Apply("reshape", {{"shape", draft.First().Tensor().shape.dims().Lifted(4)}});
}

}  // namespace

Lowerings TtnnLowerings() {
  using std::bind_front;
  Lowerings all = {
      {"matmul", bind_front(TtnnMatmul, "matmul")},
      {"linear", bind_front(TtnnMatmul, "linear")},
      {"layer_norm", bind_front(Norm, "layer_norm")},
      {"rms_norm", bind_front(Norm, "rms_norm")},
      {"conv1d", bind_front(Conv, 1)},
      {"conv2d", bind_front(Conv, 2)},
      {"max_pool2d", bind_front(TtnnPool, "max_pool2d")},
      {"avg_pool2d", bind_front(TtnnPool, "avg_pool2d")},
      {"global_avg_pool2d", [](Draft& d) { d.Apply("global_avg_pool2d"); }},
      {"upsample", TtnnUpsample},
      {"embedding", TtnnEmbedding},
      {"slice", TtnnSlice},
      {"pad", TtnnPad},
      {"transpose", TtnnTranspose},
      {"unsqueeze_to_4D", ToRank4},
      {"typecast", [](Draft& d) { d.Apply("typecast"); }},
      {"to_layout", bind_front(ToLayout, std::nullopt)},
      {"tilize", bind_front(ToLayout, Layout::kTile)},
      {"tilize_with_zero_padding", bind_front(ToLayout, Layout::kTile)},
      {"untilize", bind_front(ToLayout, Layout::kRowMajor)},
      {"to_memory_config", bind_front(Move, std::nullopt)},
      {"interleaved_to_sharded", bind_front(Move, std::nullopt)},
      {"reshard", bind_front(Move, std::nullopt)},
      {"sharded_to_interleaved", bind_front(Move, Buffer::kDram)},
      {"to_device", ToDevice},
      {"from_device", bind_front(Move, Buffer::kHost)},
  };
  all.merge(SharedLowerings());
  all["softmax_in_place"] = all.at("softmax");
  all["sigmoid_accurate"] = all.at("sigmoid");
  return all;
}

void RequestOutput(Draft& draft) {
  Step& step = draft.built().steps.back();
  const CallArg output = draft.Get(Draft::kByNameOnly, {"output_tensor", "optional_output_tensor"});
  if (const auto* spec = output.If<TensorSpec>()) {
    step.memory = spec->memory;
    step.dtype = spec->dtype;
    draft.NoteDifference("with a new output like its output_tensor");
  }
  const CallArg memory = draft.Find<MemoryConfig>({"memory_config", "output_mem_config"});
  if (const auto* config = memory.If<MemoryConfig>()) step.memory = *config;
  if (const auto* lost = memory.If<MissingValue>()) {
    draft.NoteDifference(Cat("without its memory_config, which ", lost->why));
  }
  // A typecast may name the input's dtype before the output's.
  const CallArg dtype = draft.Find<DType>({"dtype", "output_dtype"});
  for (const CallArg& each : {dtype, draft.Find<DType>({"output_dtype"})}) {
    if (each.present()) step.dtype = each.As<DType>("a dtype");
  }
}

}  // namespace tilefuzz::importing
