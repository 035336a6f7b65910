// The ops that pool or repeat the pixels of [N, H, W, C] images, channel by channel.
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/arithmetic.h"
#include "ops/pool/spec_window.h"
#include "ops/spec/op_spec.h"
#include "ops/spec/reference.h"
#include "ops/spec/sum_bound.h"

namespace tilefuzz::pool {
namespace {

Output RowMajorOutput(const Call& call, const Shape& shape, int64_t work = 0) {
  return {shape, call.input(0).dtype, Layout::kRowMajor, work};
}

absl::Status CheckRank(const Shape& x) {
  return x.rank() == 4 ? absl::OkStatus() : Invalid("x is ", x, ", and not [N, H, W, C]");
}

// torch takes an empty batch, but no other empty dim.
absl::Status EmptyImage() { return Unspecified("the images are empty"); }

absl::Status CheckInputSize(const Call& call) {
  if (!call.args.Has("input_size")) return absl::OkStatus();
  const Dims& size = call.args.List("input_size");
  const Shape& x = call.shape(0);
  if (std::ranges::min(size) < 0 || size.Product() != x.rows()) {
    return Invalid("input_size ", size, " is not that of ", x);
  }
  return x.planes() == 1 ? absl::OkStatus() : Unspecified("x has an input_size, and is not flat");
}

absl::Status CheckSlide(const Slide& slide) {
  if (std::min({slide.kernel, slide.stride, slide.dilation}) < 1 || slide.padding < 0) {
    return Invalid("kernel, stride and dilation must be positive, and padding not negative");
  }
  if (slide.size == 0) return EmptyImage();
  if (slide.padding > slide.kernel / 2) return Unspecified("padding is over half the kernel");
  if (slide.Outputs() == 0) return Invalid("the window is larger than the padded image");
  return absl::OkStatus();
}

absl::StatusOr<Output> InferPool(const Call& call) {
  RETURN_IF_ERROR(CheckRank(call.shape(0)));
  RETURN_IF_ERROR(CheckInputSize(call));
  const Windows windows = WindowsOf(call);
  RETURN_IF_ERROR(CheckSlide(windows.down));
  RETURN_IF_ERROR(CheckSlide(windows.across));
  const int64_t channels = call.shape(0).width();
  if (channels == 0) return EmptyImage();
  return RowMajorOutput(call, {1, 1, windows.output_pixels(), channels},
                        SaturatingProduct(windows.reads(), channels));
}

// The positions under a window that are not padding.
std::vector<int64_t> Covered(const Slide& slide, int64_t output) {
  int64_t position = slide.Start(output);
  const int64_t end = std::min(position + slide.span(), slide.size);
  if (position < 0) position += RoundUp(-position, slide.dilation);
  std::vector<int64_t> positions;
  for (; position < end; position += slide.dilation) positions.push_back(position);
  return positions;
}

// What an average divides by: padding counts, but not what ceil_mode adds beyond it.
double PaddedLength(const Slide& slide, int64_t output) {
  return static_cast<double>(
      std::min(slide.kernel, slide.size + slide.padding - slide.Start(output)));
}

struct Window {
  std::vector<const double*> pixels;  // The first channel of each.
  double area = 0;
  int64_t first_output = 0;
};

template <typename Visit>
void ForEachWindow(const ReferenceInputs& in, const Windows& windows, Visit visit) {
  const auto& [batch, down, across] = windows;
  const int64_t channels = in.output_shape.width();
  std::vector<std::vector<int64_t>> columns(across.Outputs());
  for (int64_t x = 0; x < std::ssize(columns); ++x) columns[x] = Covered(across, x);
  Window window;
  for (int64_t n = 0; n < batch; ++n) {
    for (int64_t y = 0; y < down.Outputs(); ++y) {
      const std::vector<int64_t> rows = Covered(down, y);
      for (int64_t x = 0; x < std::ssize(columns); ++x) {
        window.pixels.clear();
        for (const int64_t row : rows) {
          const double* line = &in.values[0][(n * down.size + row) * across.size * channels];
          for (const int64_t column : columns[x]) window.pixels.push_back(line + column * channels);
        }
        window.area = PaddedLength(down, y) * PaddedLength(across, x);
        visit(window);
        window.first_output += channels;
      }
    }
  }
}

void MaxReference(const ReferenceInputs& in, Expected& expected) {
  std::vector<double> largest(in.output_shape.width());
  ForEachWindow(in, WindowsOf(in.call), [&](const Window& window) {
    std::ranges::fill(largest, -std::numeric_limits<double>::infinity());
    for (const double* pixel : window.pixels) {
      for (size_t c = 0; c < largest.size(); ++c) {
        largest[c] = std::isnan(pixel[c]) ? pixel[c] : std::max(largest[c], pixel[c]);
      }
    }
    for (int64_t c = 0; c < std::ssize(largest); ++c) {
      expected.Exactly(window.first_output + c, largest[c]);
    }
  });
}

// A target may scale each term or only the sum, so not even whole numbers give an exact result.
void ExpectAverages(const ReferenceInputs& in, const Windows& windows, Expected& expected) {
  std::vector<RunningSum> sums(in.output_shape.width());
  ForEachWindow(in, windows, [&](const Window& window) {
    std::ranges::fill(sums, RunningSum());
    for (const double* pixel : window.pixels) {
      for (size_t c = 0; c < sums.size(); ++c) sums[c].Add(pixel[c]);
    }
    const SumBound bound(in.precision, std::ssize(window.pixels), SumBound::Terms::kValues);
    for (int64_t c = 0; c < std::ssize(sums); ++c) {
      const double sum = sums[c].value();
      const SumSizes& sizes = sums[c].sizes();
      // In a matrix unit, the error of each scaled term is that of a product.
      const double scaled = bound.follows_order() ? sizes.peak : sizes.magnitudes;
      const double radius =
          bound.Radius(sizes) / window.area + ArithmeticRadius(in.precision, scaled / window.area);
      // Finite terms that overflow can also cancel an infinite one.
      if (std::isinf(radius) && !std::isnan(sum)) {
        expected.Undetermined(window.first_output + c);
      } else {
        expected.Near(window.first_output + c, sum / window.area, radius);
      }
    }
  });
}

// Each window of `area` pixels gets about two spikes, which outweigh the rest of it.
Sums SumsOverWindows(const Call& call, int64_t area) {
  const Dims size = ImageSize(call);
  const int64_t windows = CeilDiv(size[1] * size[2], area);
  return {.length = area,
          .axes = {1, 2},
          .spiked = {Spiked(UniformData(-1, 1), SpikesAboveNoise(area), 2 * windows, {1, 2}, 4)}};
}

Sums AverageSums(const Call& call) {
  return SumsOverWindows(call, call.args.List("kernel").Product());
}

Sums GlobalSums(const Call& call) {
  return SumsOverWindows(call, ImageSize(call).Slice(1).Product());
}

void AverageReference(const ReferenceInputs& in, Expected& expected) {
  ExpectAverages(in, WindowsOf(in.call), expected);
}

OpSpec Pool(OpSpec op, bool dilates) {
  op.inputs = {{.name = "x", .dtypes = DTypes::kFloats}};
  op.args = {{"kernel", ArgKind::kList, std::nullopt, 2},
             {"stride", ArgKind::kList, kMayBeAbsent, 2},
             {"padding", ArgKind::kList, Dims{0, 0}, 2},
             {"ceil_mode", ArgKind::kBool, false},
             {"input_size", ArgKind::kList, kMayBeAbsent, 3}};
  if (dilates) op.args.push_back({"dilation", ArgKind::kList, Dims{1, 1}, 2});
  op.reshards = true;
  op.weight = 3;
  op.fill_defaults = [](Call& call) {
    if (!call.args.Has("stride")) call.args.Set("stride", call.args.List("kernel"));
  };
  op.infer = InferPool;
  op.draw_shape = DrawImageOrFlat;
  op.draw = [dilates](Draw& draw, Call& call, int64_t budget) {
    return DrawPool(draw, call, budget, dilates);
  };
  op.repair = RepairPool;
  op.simplify = SimplifyPool;
  return op;
}

absl::StatusOr<Output> InferGlobal(const Call& call) {
  const Shape& x = call.shape(0);
  if (x.rank() != 4) return Unspecified("x is ", x, ", and not [N, H, W, C]");
  RETURN_IF_ERROR(CheckInputSize(call));
  const Dims size = ImageSize(call);
  if (std::min({size[1], size[2], x.width()}) == 0) return EmptyImage();
  return RowMajorOutput(call, {size[0], 1, 1, x.width()});
}

void GlobalReference(const ReferenceInputs& in, Expected& expected) {
  const Dims x = ImageSize(in.call);
  ExpectAverages(in, {x[0], {.size = x[1], .kernel = x[1]}, {.size = x[2], .kernel = x[2]}},
                 expected);
}

absl::StatusOr<Output> InferUpsample(const Call& call) {
  const Shape& x = call.shape(0);
  const Dims& scale = call.args.List("scale");
  RETURN_IF_ERROR(CheckRank(x));
  if (std::ranges::min(scale) < 1) return Invalid("scale ", scale, " is not positive");
  if (!IsImage(x)) return EmptyImage();
  return RowMajorOutput(call, {x[0], x[1] * scale[0], x[2] * scale[1], x[3]});
}

void UpsampleReference(const ReferenceInputs& in, Expected& expected) {
  const Shape& x = in.call.shape(0);
  const Shape& y = in.output_shape;
  const Dims& scale = in.call.args.List("scale");
  const int64_t channels = x[3];
  int64_t i = 0;
  // Images lie one below the other, so the rows of a batch scale like those of one image.
  for (int64_t row = 0; row < y[0] * y[1]; ++row) {
    for (int64_t column = 0; column < y[2]; ++column) {
      const int64_t pixel = row / scale[0] * x[2] + column / scale[1];
      for (int64_t c = 0; c < channels; ++c)
        expected.Exactly(i++, in.values[0][pixel * channels + c]);
    }
  }
}

bool DrawUpsample(Draw& draw, Call& call, int64_t budget) {
  const Shape& x = call.shape(0);
  if (!IsImage(x)) return false;
  int64_t room = std::max<int64_t>(budget / std::max<int64_t>(x.elements(), 1), 2);
  Dims scale = {1, 1};
  for (const int64_t axis : draw.Permutation(2)) {
    scale[axis] = draw.Feature(Cat("args.scale[", axis, "]"), [&] {
      return draw.Between(1, std::min<int64_t>(room, draw.Percent(90) ? 4 : 40));
    });
    room /= scale[axis];
  }
  call.args.Set("scale", scale);
  return true;
}

}  // namespace

std::vector<OpSpec> Specs() {
  return {
      Pool({.name = "max_pool2d",
            .summary = "The largest value under each window, as [1, 1, N*Ho*Wo, C]",
            .exact = true,
            .reference = MaxReference},
           /*dilates=*/true),
      Pool({.name = "avg_pool2d",
            .summary = "The mean under each window, padding included, as [1, 1, N*Ho*Wo, C]",
            .reference = AverageReference,
            .sums = AverageSums},
           /*dilates=*/false),
      {.name = "global_avg_pool2d",
       .summary = "The mean of each image, as [N, 1, 1, C]",
       .inputs = {{.name = "x", .dtypes = DTypes::kFloats}},
       .args = {{"input_size", ArgKind::kList, kMayBeAbsent, 3}},
       .infer = InferGlobal,
       .reference = GlobalReference,
       .sums = GlobalSums,
       .draw_shape = DrawImage,
       .draw = [](Draw&, Call& call, int64_t) { return IsImage(call.shape(0)); },
       .repair = RepairPool,
       .simplify = SimplifyPool},
      {.name = "upsample",
       .summary = "Each pixel repeated `scale` times down and across",
       .inputs = {{.name = "x"}},
       .args = {{"scale", ArgKind::kList, std::nullopt, 2}},
       .exact = true,
       .weight = 2,
       .infer = InferUpsample,
       .reference = UpsampleReference,
       .draw_shape = [](Draw& draw, int64_t budget) { return DrawImage(draw, budget / 4 + 1); },
       .draw = DrawUpsample},
  };
}

}  // namespace tilefuzz::pool
