#include "ops/conv/spec_reference.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/tensor/host_tensor.h"
#include "ops/conv/spec_window.h"
#include "ops/matmul/spec_sums.h"

namespace tilefuzz::conv {
namespace {

using matmul::ProductSums;

bool AllFinite(std::span<const double> values) {
  return Vectorized([values] {
    return std::ranges::count_if(values, [](double value) { return !std::isfinite(value); }) == 0;
  });
}

// A matrix for each tap, with a row for each input channel of a group and a column for each output.
struct Weights {
  explicit Weights(const ReferenceInputs& in)
      : outputs(in.call.shape(1)[0]),
        inputs(in.call.shape(1)[1]),
        taps(in.call.shape(1).dims().Slice(2).Product()),
        values(in.values[1].size()),
        special_outputs(taps) {
    const std::span<const double> given = in.values[1];
    for (int64_t tap = 0; tap < taps; ++tap) {
      for (int64_t input = 0; input < inputs; ++input) {
        double* const row = &values[(tap * inputs + input) * outputs];
        for (int64_t i = 0; i < outputs; ++i) row[i] = given[(i * inputs + input) * taps + tap];
      }
    }
    if (AllFinite(given)) return;
    for (int64_t i = 0; i < std::ssize(given); ++i) {
      if (std::isfinite(given[i])) continue;
      std::vector<int64_t>& noted = special_outputs[i % taps];
      const int64_t output = i / (inputs * taps);
      if (noted.empty() || noted.back() != output) noted.push_back(output);
    }
  }

  int64_t outputs;
  int64_t inputs;
  int64_t taps;
  HostValues values;
  std::vector<std::vector<int64_t>> special_outputs;  // Those with inf or NaN at each tap.
};

// The top left corner of an output pixel's window, which may lie in the padding.
struct Window {
  int64_t image;
  int64_t y;
  int64_t x;
};

std::vector<Window> WindowsOf(const Slides& slides, int64_t first_pixel, int64_t pixels) {
  const auto& [down, across] = slides;
  const int64_t height = down.Outputs();
  const int64_t width = across.Outputs();
  std::vector<Window> windows(pixels);
  for (int64_t i = 0, row = first_pixel / width; i < pixels; ++row) {
    const Window first = {row / height, down.Start(row % height), 0};
    for (int64_t x = first_pixel + i - row * width; x < width && i < pixels; ++x) {
      windows[i++] = {first.image, first.y, across.Start(x)};
    }
  }
  return windows;
}

// The sums have a row for each window.
void AddTap(const Slides& slides, std::span<const Window> windows, const Weights& weights,
            int64_t groups, int64_t tap, ProductSums& sums) {
  const auto& [down, across] = slides;
  const Window offset = {0, tap / across.kernel * down.dilation,
                         tap % across.kernel * across.dilation};
  std::vector<ProductSums::Row> rows;
  rows.reserve(windows.size());
  for (int64_t i = 0; i < std::ssize(windows); ++i) {
    const int64_t y = windows[i].y + offset.y;
    const int64_t x = windows[i].x + offset.x;
    if (y >= 0 && y < down.size && x >= 0 && x < across.size) {
      const int64_t pixel = (windows[i].image * down.size + y) * across.size + x;
      rows.push_back({pixel * groups * weights.inputs, i * weights.outputs});
    } else {
      // Targets may multiply the padding's zeros or skip them, which matters for inf and NaN.
      for (const int64_t output : weights.special_outputs[tap]) {
        sums.MarkUndetermined(i * weights.outputs + output);
      }
    }
  }
  const int64_t width = weights.outputs / groups;
  for (int64_t group = 0; group < groups; ++group) {
    sums.Add(rows, {.first = tap * weights.inputs * weights.outputs + group * width,
                    .height = weights.inputs,
                    .width = width,
                    .pitch = weights.outputs,
                    .first_factor = group * weights.inputs,
                    .first_sum = group * width});
  }
}

}  // namespace

void Reference(int axes, const ReferenceInputs& in, Expected& expected) {
  const Slides slides = SlidesOf(in.call, axes);
  const Weights weights(in);
  const int64_t groups = in.call.args.Int("groups");
  const int64_t pixels = in.output_shape.height();
  const int64_t at_once = std::min(pixels, ProductSums::kRowsAtOnce);
  const Expanded bias = in.call.Has(2)
                            ? Expanded(in.values[2], {weights.outputs}, {at_once, weights.outputs})
                            : Expanded({}, {0}, {0});
  // A matrix unit also runs through the other groups' channels, with zeros as their weights. That
  // spreads a group's terms over more of its roundings.
  const int64_t terms_of_tap = std::max(
      weights.inputs, std::min<int64_t>(weights.inputs * groups, in.precision.terms_per_rounding));
  ProductSums sums(in, weights.values, at_once * weights.outputs, terms_of_tap * weights.taps);
  for (int64_t first = 0; first < pixels; first += at_once) {
    const std::vector<Window> windows = WindowsOf(slides, first, std::min(at_once, pixels - first));
    if (first > 0) sums.Clear();
    for (int64_t tap = 0; tap < weights.taps; ++tap)
      AddTap(slides, windows, weights, groups, tap, sums);
    sums.Expect(bias.values(), first * weights.outputs, std::ssize(windows) * weights.outputs,
                expected);
  }
}

}  // namespace tilefuzz::conv
