// Lowerings for ATen ops. The tables record no dtype, layout or placement, so tensors get what a
// port to TTNN would start with: bfloat16 tiles in DRAM, but row-major images and embeddings.
#include <algorithm>

#include "core/case/limits.h"
#include "corpus/import/lowering.h"

namespace tilefuzz::importing {
namespace {

TracedTensor RowMajor(const TracedTensor& spec, DType dtype = DType::kBfloat16) {
  return {{spec.shape, dtype, Layout::kRowMajor}, spec.origin};
}

// [N, C, ...] as [N, ..., C].
TracedTensor ChannelsLast(const CallArg& image, int axes) {
  TracedTensor spec = image.Tensor();
  Dims& dims = spec.shape.dims();
  if (dims.size() == axes + 1) dims.Insert(0, 1);
  if (dims.size() != axes + 2) LeaveOut("its input is no image of ", axes, " dims");
  std::rotate(dims.begin() + 1, dims.begin() + 2, dims.end());
  return RowMajor(spec);
}

void Convolution(Draft& draft) {
  if (Named(draft, "transposed").Flag()) LeaveOut("it is transposed");
  const TracedTensor weight = Named(draft, "weight").Tensor();
  const int axes = weight.shape.rank() - 2;
  if (axes != 1 && axes != 2) LeaveOut("it has neither 1 nor 2 dims");
  AddConv(draft, ChannelsLast(draft.First(), axes), weight, Named(draft, "bias"),
          {Named(draft, "stride").PerAxis(axes, {1}), Named(draft, "padding").PerAxis(axes, {0}),
           Named(draft, "dilation").PerAxis(axes, {1}), Named(draft, "groups").Int(1)});
}

void AtenPool(std::string_view op, Draft& draft) {
  AddPool(draft, op, ChannelsLast(draft.First(), 2), 1);
}

// How many times each side of `small` goes into that of `large`.
Dims WholeRatio(const Dims& large, const Dims& small) {
  if (small[0] < 1 || small[1] < 1 || large[0] % small[0] != 0 || large[1] % small[1] != 0) {
    LeaveOut("the sizes of its input and output are in no whole ratio");
  }
  return {large[0] / small[0], large[1] / small[1]};
}

void AdaptivePool(Draft& draft) {
  const TracedTensor x = ChannelsLast(draft.First(), 2);
  const Dims size = Named(draft, "output_size").PerAxis(2, {});
  if (size == Dims{1, 1}) {
    draft.AddStep("global_avg_pool2d", {draft.AddTensor(x)});
  } else {
    const Dims kernel = WholeRatio(x.shape.dims().Slice(1, 3), size);
    draft.AddStep("avg_pool2d", {draft.AddTensor(x)}, {{"kernel", kernel}});
  }
}

void AtenUpsample(Draft& draft) {
  const TracedTensor x = ChannelsLast(draft.First(), 2);
  const CallArg size = Named(draft, "output_size");
  const Dims scale = size.present() ? WholeRatio(size.PerAxis(2, {}), x.shape.dims().Slice(1, 3))
                                    : Named(draft, "scale_factors").PerAxis(2, {});
  draft.AddStep("upsample", {draft.AddTensor(x)}, {{"scale", scale}});
}

void Matmul(Draft& draft) {
  const CallArg b = draft.Get(Draft::kByNameOnly, {"mat2", "other", "vec"});
  draft.AddStep("matmul", {draft.AddTensor(draft.First().Tensor()), draft.AddTensor(b.Tensor())});
}

void AddToProduct(std::string_view a, std::string_view b, Draft& draft) {
  if (Named(draft, "alpha").Number(1) != 1 || Named(draft, "beta").Number(1) != 1) {
    LeaveOut("its alpha or beta is not 1");
  }
  draft.AddStep("linear", {draft.AddTensor(Named(draft, a).Tensor()),
                           draft.AddTensor(Named(draft, b).Tensor()),
                           draft.AddTensor(draft.First().Tensor())});
}

// Torch holds the weight as [N, K], and TTNN as [K, N].
void Linear(Draft& draft) {
  TracedTensor weight = Named(draft, "weight").Tensor();
  std::ranges::reverse(weight.shape.dims());
  const CallArg bias = Named(draft, "bias");
  draft.AddStep("linear", {draft.AddTensor(draft.First().Tensor()), draft.AddTensor(weight),
                           bias.present() ? draft.AddTensor(bias.Tensor()) : ""});
}

void LayerNorm(Draft& draft) {
  if (Named(draft, "normalized_shape").List().size() != 1) LeaveOut("it spans several dims");
  AddNorm(draft, "layer_norm", Named(draft, "weight"), Named(draft, "bias"),
          Named(draft, "eps").Number(1e-5));
}

void LookUp(const CallArg& indices, const CallArg& table, Draft& draft) {
  draft.AddStep("embedding", {draft.AddTensor(RowMajor(indices.Tensor(), DType::kUint32)),
                              draft.AddTensor(RowMajor(table.Tensor()))});
}

void AtenEmbedding(Draft& draft) {
  Named(draft, "padding_idx");  // Only the gradient depends on it.
  LookUp(Named(draft, "indices"), Named(draft, "weight"), draft);
}

void IndexSelect(Draft& draft) {
  if (draft.First().Tensor().shape.rank() != 2 || Named(draft, "dim").Int() != 0) {
    LeaveOut("it does not pick rows of a matrix");
  }
  LookUp(Named(draft, "index"), draft.First(), draft);
}

void Cast(Draft& draft) {
  static const std::map<std::string_view, DType> dtypes = {{"torch.bfloat16", DType::kBfloat16},
                                                           {"torch.float32", DType::kFloat32},
                                                           {"torch.int32", DType::kInt32},
                                                           {"torch.int64", DType::kInt32},
                                                           {"torch.uint8", DType::kUint8}};
  const CallArg given = Named(draft, "dtype");
  if (!given.present()) LeaveOut("it only copies");
  const auto& name = given.As<std::string>("a dtype");
  const auto dtype = dtypes.find(name);
  if (dtype == dtypes.end()) LeaveOut("TTNN has no ", name);
  Named(draft, "layout");  // Torch's, which says that the tensor is not sparse.
  TracedTensor x = draft.First().Tensor();
  if (dtype->second == x.dtype) x.dtype = DType::kFloat32;
  draft.AddStep("typecast", {draft.AddTensor(x)});
  draft.built().steps.back().dtype = dtype->second;
  draft.NoteDifference(Cat("from ", x.dtype, " to ", dtype->second));
}

// The first argument, and the dim along which the op cuts it.
class Slicer {
 public:
  explicit Slicer(Draft& draft)
      : draft_(draft), shape_(draft.First().Tensor().shape), dim_(Named(draft, "dim").Int(0)) {
    if (dim_ < -shape_.rank() || dim_ >= shape_.rank()) LeaveOut("its dim is out of range");
    input_ = draft.AddTensor(draft.First().Tensor());
  }

  int64_t size() const { return shape_[dim_]; }

  std::string Cut(int64_t from, int64_t to, int64_t stride = 1) {
    Dims begin = Dims::Filled(shape_.rank(), 0);
    Dims end = shape_.dims();
    Dims step = Dims::Filled(shape_.rank(), 1);
    begin[dim_] = from;
    end[dim_] = to;
    step[dim_] = stride;
    return AddSlice(draft_, input_, shape_, begin, end, step);
  }

  void Select(int64_t index) {
    if (index < -size() || index >= size()) LeaveOut("its index is out of range");
    if (index < 0) index += size();
    draft_.AddStep("squeeze", {Cut(index, index + 1)}, {{"dim", dim_}});
  }

 private:
  Draft& draft_;
  Shape shape_;
  int64_t dim_;
  std::string input_;
};

void AtenSlice(Draft& draft) {
  Slicer(draft).Cut(Named(draft, "start").Int(0), Named(draft, "end").Int(kMaxDim),
                    Named(draft, "step").Int(1));
}

void Split(Draft& draft) {
  Slicer x(draft);
  const int64_t piece = Named(draft, "split_size").Int();
  for (int64_t from = 0; from < std::max<int64_t>(x.size(), 1); from += piece) {
    x.Cut(from, from + piece);
  }
}

void SplitWithSizes(Draft& draft) {
  Slicer x(draft);
  int64_t from = 0;
  for (const CallArg& piece : Named(draft, "split_sizes").Items()) {
    x.Cut(from, from + piece.Int());
    from += piece.Int();
  }
}

void Unbind(Draft& draft) {
  Slicer x(draft);
  for (int64_t index = 0; index < x.size(); ++index) x.Select(index);
}

// Torch lists the amounts from the last dim back, and a negative one cuts.
void AtenPad(Draft& draft) {
  const TracedTensor x = draft.First().Tensor();
  const std::vector<CallArg> amounts = Named(draft, "pad").Items();
  const int rank = x.shape.rank();
  if (amounts.size() % 2 != 0 || std::ssize(amounts) / 2 > rank) LeaveOut("pad does not fit self");
  Pairs padding(rank);
  Dims begin = Dims::Filled(rank, 0);
  Dims end = x.shape.dims();
  for (size_t i = 0; i < amounts.size(); i += 2) {
    const int dim = rank - 1 - static_cast<int>(i / 2);
    padding[dim] = {std::max<int64_t>(amounts[i].Int(), 0),
                    std::max<int64_t>(amounts[i + 1].Int(), 0)};
    begin[dim] += padding[dim][0] - amounts[i].Int();
    end[dim] -= padding[dim][1] - amounts[i + 1].Int();
    if (end[dim] < begin[dim]) LeaveOut("pad does not fit self");
  }
  std::string input = draft.AddTensor(x);
  if (begin != Dims::Filled(rank, 0) || end != x.shape.dims()) {
    input = AddSlice(draft, input, x.shape, begin, end, Dims::Filled(rank, 1));
  }
  draft.AddStep("pad", {input}, {{"padding", padding}, {"value", Named(draft, "value").Number(0)}});
}

void MaskedFill(Draft& draft) {
  const TracedTensor x = draft.First().Tensor();
  draft.AddStep("where", {draft.AddTensor(Named(draft, "mask").Tensor()),
                          draft.AddOperand(Named(draft, "value"), x), draft.AddTensor(x)});
}

void SubtractFromOther(Draft& draft) {
  if (Named(draft, "alpha").Number(1) != 1) LeaveOut("its alpha is not 1");
  const TracedTensor x = draft.First().Tensor();
  draft.AddStep("subtract", {draft.AddOperand(Named(draft, "other"), x), draft.AddTensor(x)});
}

void TransposeMatrix(Draft& draft) {
  if (draft.First().Tensor().shape.rank() < 2) LeaveOut("it computes nothing");
  draft.Apply("transpose", {{"dims", Dims{0, 1}}});
}

void AtenTranspose(Draft& draft) {
  draft.Apply("transpose",
              {{"dims", Dims{Named(draft, "dim0").Int(), Named(draft, "dim1").Int()}}});
}

}  // namespace

Lowerings AtenLowerings() {
  using std::bind_front;
  Lowerings all = {
      {"convolution", Convolution},
      {"max_pool2d", bind_front(AtenPool, "max_pool2d")},
      {"avg_pool2d", bind_front(AtenPool, "avg_pool2d")},
      {"adaptive_avg_pool2d", AdaptivePool},
      {"upsample_nearest2d", AtenUpsample},
      {"matmul", Matmul},
      {"addmm", bind_front(AddToProduct, "mat1", "mat2")},
      {"baddbmm", bind_front(AddToProduct, "batch1", "batch2")},
      {"linear", Linear},
      {"layer_norm", LayerNorm},
      {"embedding", AtenEmbedding},
      {"index_select", IndexSelect},
      {"to_copy", Cast},
      {"slice", AtenSlice},
      {"select", [](Draft& d) { Slicer(d).Select(Named(d, "index").Int()); }},
      {"split", Split},
      {"split_with_sizes", SplitWithSizes},
      {"unbind", Unbind},
      {"constant_pad_nd", AtenPad},
      {"masked_fill", MaskedFill},
      {"rsub", SubtractFromOther},
      {"t", TransposeMatrix},
      {"transpose", AtenTranspose},
      {"clone", [](Draft&) { LeaveOut("it only copies"); }},
      {"detach", [](Draft&) { LeaveOut("it computes nothing"); }},
  };
  all.merge(SharedLowerings());
  all.merge(AtenLoweringsToShippedOps());
  for (const auto& [alias, name] : std::initializer_list<std::pair<const char*, const char*>>{
           {"conv1d", "convolution"},
           {"conv2d", "convolution"},
           {"max_pool2d_with_indices", "max_pool2d"},
           {"mm", "matmul"},
           {"bmm", "matmul"},
           {"mv", "matmul"},
           {"native_layer_norm", "layer_norm"},
           {"safe_softmax", "softmax"},
           {"unsafe_view", "view"},
           {"cat", "concat"},
           {"amax", "max"},
           {"amin", "min"},
           {"copy", "clone"},
           {"alias", "detach"}}) {
    all[alias] = all.at(name);
  }
  return all;
}

}  // namespace tilefuzz::importing
