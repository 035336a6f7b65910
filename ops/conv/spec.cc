// conv2d and conv1d: torch's mathematics on TTNN's channels-last tensors.
#include <algorithm>
#include <functional>
#include <string>

#include "core/arithmetic.h"
#include "ops/conv/spec_draw.h"
#include "ops/conv/spec_window.h"
#include "ops/matmul/spec_sums.h"
#include "ops/op_spec.h"
#include "ops/reference.h"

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
  if (slide.extent() <= slide.padded()) return absl::OkStatus();
  return Invalid("a window of ", slide.extent(), " exceeds the padded size ", slide.padded());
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
  const int64_t pixels = Dims{ImageSize(call)[0], down.outputs(), across.outputs()}.Product();
  return Output{{1, 1, pixels, weight[0]},
                call.input(0).dtype,
                Layout::kTile,
                SaturatingProduct(pixels, weight.elements())};
}

// The sums of one output pixel.
class PixelSums {
 public:
  explicit PixelSums(const ReferenceInputs& in)
      : in_(in),
        outputs_(in.call.shape(1)[0]),
        group_inputs_(in.call.shape(1)[1]),
        taps_(in.call.shape(1).dims().Slice(2).Product()),
        groups_(in.call.args.Int("groups")),
        weights_(in.values[1].size()),
        sums_(in, outputs_, group_inputs_ * taps_) {
    for (int64_t i = 0; i < std::ssize(weights_); ++i) {
      const int64_t row = i / taps_;
      weights_[(i % taps_ * group_inputs_ + row % group_inputs_) * outputs_ + row / group_inputs_] =
          in.values[1][i];
    }
  }

  void AddPixel(int64_t tap, int64_t input_pixel) {
    const auto x = in_.values[0].subspan(input_pixel * groups_ * group_inputs_);
    const int64_t group_outputs = outputs_ / groups_;
    for (int64_t c = 0; c < group_inputs_; ++c) {
      for (int64_t group = 0; group < groups_; ++group) {
        const int64_t first = group * group_outputs;
        sums_.Add(x[group * group_inputs_ + c], Weights(tap, c).subspan(first, group_outputs),
                  first);
      }
    }
  }

  void AddPadding(int64_t tap) {
    for (int64_t c = 0; c < group_inputs_; ++c) sums_.MaybeAddZeroTimes(Weights(tap, c));
  }

  void Finish(int64_t output_pixel, Expected& expected) {
    for (int64_t i = 0; i < outputs_; ++i) {
      sums_.Expect(i, in_.call.Has(2) ? in_.values[2][i] : 0, output_pixel * outputs_ + i,
                   expected);
    }
    sums_.Clear();
  }

 private:
  std::span<const double> Weights(int64_t tap, int64_t channel) const {
    return std::span(weights_).subspan((tap * group_inputs_ + channel) * outputs_, outputs_);
  }

  const ReferenceInputs& in_;
  int64_t outputs_;
  int64_t group_inputs_;
  int64_t taps_;
  int64_t groups_;
  std::vector<double> weights_;  // As [tap, input channel of the group, output channel].
  matmul::ProductSums sums_;
};

void Reference(int axes, const ReferenceInputs& in, Expected& expected) {
  const auto [down, across] = SlidesOf(in.call, axes);
  const Dims outputs = {ImageSize(in.call)[0], down.outputs(), across.outputs()};
  PixelSums sums(in);
  for (int64_t pixel = 0; pixel < in.output_shape.height(); ++pixel) {
    const Dims at = outputs.Unravel(pixel);
    for (int64_t i = 0; i < down.kernel; ++i) {
      const int64_t y = at[1] * down.stride + i * down.dilation - down.padding;
      for (int64_t j = 0; j < across.kernel; ++j) {
        const int64_t x = at[2] * across.stride + j * across.dilation - across.padding;
        if (y >= 0 && y < down.size && x >= 0 && x < across.size) {
          sums.AddPixel(i * across.kernel + j, (at[0] * down.size + y) * across.size + x);
        } else {
          sums.AddPadding(i * across.kernel + j);
        }
      }
    }
    sums.Finish(pixel, expected);
  }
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
          .infer = std::bind_front(Infer, axes),
          .reference = std::bind_front(Reference, axes),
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
