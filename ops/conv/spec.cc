// conv2d and conv1d: torch's mathematics on TTNN's channels-last tensors.
#include <algorithm>
#include <functional>
#include <string>

#include "core/arithmetic.h"
#include "ops/conv/spec_draw.h"
#include "ops/conv/spec_reference.h"
#include "ops/conv/spec_window.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz::conv {
namespace {

absl::Status CheckImages(int axes, const Call& call) {
  const Shape& x = call.shape(0);
  if (!call.args.Has("input_size")) {
    if (x.rank() == axes + 2) return absl::OkStatus();
    if (x.rank() == axes + 1) return Unspecified("only torch takes an input with no batch dim");
    return Invalid("x ", x, " does not have rank ", axes + 2);
  }
  const Dims size = ImageSize(call);
  if (std::ranges::min(size) < 0 || size.Product() != x.rows()) {
    return Invalid("x ", x, " does not hold images of input_size ", size);
  }
  if (x != Shape{1, 1, x.rows(), x.width()}) return Unspecified("x ", x, " is not flat");
  return absl::OkStatus();
}

absl::Status CheckChannels(const Call& call) {
  const Shape& weight = call.shape(1);
  const int64_t channels = call.shape(0).width();
  const int64_t groups = call.args.Int("groups");
  if (channels == 0 || weight[0] == 0) return Unspecified("there are no channels");
  if (groups < 1 || weight[0] % groups != 0 || weight[1] * groups != channels) {
    return Invalid("weight ", weight, " does not fit ", channels, " channels in ", groups,
                   " groups");
  }
  if (!call.Has(2) || call.shape(2) == Shape{weight[0]}) return absl::OkStatus();
  if (call.shape(2).elements() == weight[0]) return Unspecified("the bias is not a vector");
  return Invalid("bias ", call.shape(2), " does not fit ", weight[0], " output channels");
}

absl::Status CheckSlide(const Slide& slide) {
  if (slide.kernel < 1 || slide.stride < 1 || slide.dilation < 1 || slide.padding < 0) {
    return Invalid("kernel, stride and dilation must be positive, and padding not negative");
  }
  if (slide.size == 0) return Unspecified("an image has no pixels");
  if (slide.span() <= slide.padded()) return absl::OkStatus();
  return Invalid("a window of ", slide.span(), " exceeds the padded size ", slide.padded());
}

absl::StatusOr<Output> Infer(int axes, const Call& call) {
  const Shape& weight = call.shape(1);
  RETURN_IF_ERROR(CheckImages(axes, call));
  if (weight.rank() != axes + 2) {
    if (axes == 1 && weight.rank() == 4) return Unspecified("only TTNN takes a rank-4 weight");
    return Invalid("weight ", weight, " does not have rank ", axes + 2);
  }
  RETURN_IF_ERROR(CheckChannels(call));
  const auto [down, across] = SlidesOf(call, axes);
  RETURN_IF_ERROR(CheckSlide(down));
  RETURN_IF_ERROR(CheckSlide(across));
  const int64_t pixels = Dims{ImageSize(call)[0], down.Outputs(), across.Outputs()}.Product();
  return Output{{1, 1, pixels, weight[0]},
                call.input(0).dtype,
                Layout::kTile,
                SaturatingProduct(pixels, weight.elements())};
}

Sums SumsOf(const Call& call) {
  const Shape& weight = call.shape(1);
  const Dims axes = Dims{1, 2, 3}.Slice(0, weight.rank() - 1);
  return {.length = weight.dims().Slice(1).Product(),
          .input = 1,
          .axes = axes,
          .spiked = {DenseWholeData(), SparseWholeData(axes, weight.rank()), DenseWholeData()}};
}

OpSpec Conv(std::string_view name, std::string_view summary, int axes) {
  const auto per_axis = [axes](std::string_view arg, int64_t fallback) {
    return axes == 1 ? ArgSpec{arg, ArgKind::kInt, fallback}
                     : ArgSpec{arg, ArgKind::kList, Dims::Filled(axes, fallback), axes};
  };
  const auto parameter = [](std::string_view input, bool optional) {
    return InputSpec{.name = input,
                     .dtypes = DTypes::kFloats,
                     .optional = optional,
                     .may_be_on_host = true,
                     .is_parameter = true};
  };
  return {.name = name,
          .summary = summary,
          .inputs = {{.name = "x", .dtypes = DTypes::kFloats, .may_be_on_host = true},
                     parameter("weight", false),
                     parameter("bias", true)},
          .args = {per_axis("stride", 1),
                   per_axis("padding", 0),
                   per_axis("dilation", 1),
                   {"groups", ArgKind::kInt, int64_t{1}},
                   {.name = "shard_layout",
                    .kind = ArgKind::kWord,
                    .fallback = std::string("auto"),
                    .words = {"auto", "height", "width", "block"}},
                   {"input_size", ArgKind::kList, kMayBeAbsent, axes + 1}},
          .reshards = true,
          .infer = std::bind_front(Infer, axes),
          .reference = std::bind_front(Reference, axes),
          .sums = SumsOf,
          .draw_shape = std::bind_front(DrawImages, axes),
          .draw = std::bind_front(DrawCall, axes),
          .repair = std::bind_front(Repair, axes),
          .simplify = std::bind_front(Simplify, axes)};
}

}  // namespace

std::vector<OpSpec> Specs() {
  return {
      Conv("conv2d", "x [N, H, W, C] with weight [Co, C/groups, kh, kw] gives [1, 1, N*Ho*Wo, Co]",
           2),
      Conv("conv1d", "x [N, L, C] with weight [Co, C/groups, k] gives [1, 1, N*Lo, Co]", 1),
  };
}

}  // namespace tilefuzz::conv
