#include "properties/spoiler/spoiler.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "ops/reduction/spec_lines.h"
#include "properties/compare/compare.h"
#include "properties/compare/expectation.h"

namespace tilefuzz {
namespace {

using Positions = std::vector<int64_t>;

Positions RowAt(const Shape& shape, int64_t position) {
  Positions row(shape.width());
  for (int64_t i = 0; i < shape.width(); ++i) row[i] = position - position % shape.width() + i;
  return row;
}

// Row by row. Only `columns` of each, so that tiles of different widths can be swapped.
Positions TileAt(const Shape& shape, int64_t position, int64_t columns = kTileSide) {
  const int64_t row = position / shape.width();
  const int64_t top = row - row % shape.height() % kTileSide;
  const int64_t bottom = std::min(top + kTileSide, (row / shape.height() + 1) * shape.height());
  const int64_t left = position % shape.width() / kTileSide * kTileSide;
  Positions tile;
  for (int64_t y = top; y < bottom; ++y) {
    for (int64_t x = left; x < std::min(left + columns, shape.width()); ++x) {
      tile.push_back(y * shape.width() + x);
    }
  }
  return tile;
}

void Swap(const Positions& a, const Positions& b, HostValues& values) {
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) std::swap(values[a[i]], values[b[i]]);
}

// As if the kernel's loop ended a tile early. An op with an output for each term keeps the right
// ones there, so only its sum is spoiled.
void DropLastTile(const StepValues& step, HostTensor& output) {
  const OpSpec& op = *step.step.traced.op;
  ReferenceInputs inputs = step.inputs;
  const Sums sums = op.sums(inputs.call);
  if (sums.length <= kTileSide || (!op.built_in && sums.axes.empty())) return;
  const std::span<const double> terms = inputs.values[sums.input];
  std::vector<double> fewer(terms.begin(), terms.end());
  const Shape& shape = inputs.call.shape(sums.input);
  const reduction::Lines lines(terms, shape, sums.axes);
  const int64_t length = shape.elements() / lines.count();
  Positions dropped;
  for (int64_t line = 0; line < lines.count(); ++line) {
    for (int64_t i = (length - 1) / kTileSide * kTileSide; i < length; ++i) {
      fewer[dropped.emplace_back(lines.Position(line, i))] = sums.neutral;
    }
  }
  inputs.values[sums.input] = fewer;
  const absl::StatusOr<std::vector<Expected>> results = ExactOutputs(op, inputs);
  if (!results.ok()) return;
  const Expected& result = (*results)[step.output];
  const HostValues right = output.values;
  for (int64_t i = 0; i < result.size(); ++i) output.values[i] = result.low(i);
  if (!op.built_in || op.family != "normalization") return;
  for (const int64_t i : dropped) output.values[i] = right[i];
}

HostTensor Spoiled(Spoil spoil, const StepValues& step, Draw& draw) {
  HostTensor output = step.actual;
  HostValues& values = output.values;
  const Shape& shape = output.shape;
  const int64_t a = draw.Between(0, shape.elements() - 1);
  const int64_t b = draw.Between(0, shape.elements() - 1);
  const auto scale = [&](double factor) {
    for (double& value : values) value *= factor;
  };
  const auto tile_width = [&](int64_t i) {
    return shape.width() - i % shape.width() / kTileSide * kTileSide;
  };
  const int64_t columns = std::min<int64_t>({kTileSide, tile_width(a), tile_width(b)});
  switch (spoil) {
    case Spoil::kZeros:
      std::ranges::fill(values, 0);
      break;
    case Spoil::kScale:
      scale(0.9);
      break;
    case Spoil::kNegate:
      scale(-1);
      break;
    case Spoil::kFlipOneSign:
      values[a] = -values[a];
      break;
    case Spoil::kDropLastTile:
      if (step.step.traced.op->sums) DropLastTile(step, output);
      break;
    case Spoil::kSwapRows:
      Swap(RowAt(shape, a), RowAt(shape, b), values);
      break;
    case Spoil::kSwapTiles:
      Swap(TileAt(shape, a, columns), TileAt(shape, b, columns), values);
      break;
    case Spoil::kZeroOneTile:
      for (const int64_t i : TileAt(shape, a)) values[i] = 0;
      break;
  }
  Quantize(step.tolerance.dtype, output);
  return output;
}

}  // namespace

void SpoilEachWay(const StepValues& right, const Precision& profile, Draw& draw, Power& power) {
  const TracedStep& traced = right.step.traced;
  const Precision precision = PrecisionOfStep(profile, right.step);
  const ReferenceInputs inputs = {traced.call, right.inputs.values, precision, right.actual.shape};
  const absl::StatusOr<std::vector<Expected>> all_expected = ExpectedOutputs(*traced.op, inputs);
  absl::StatusOr<std::vector<Expected>> all_exact = ExactOutputs(*traced.op, inputs);
  if (!all_expected.ok() || !all_exact.ok()) return;
  const Expected& expected = (*all_expected)[right.output];
  const Tolerance tolerance = ToleranceFor(traced, right.tolerance.dtype, precision);
  const auto fails = [&](const HostTensor& output) {
    return !Compare(expected, output, tolerance).wrong.empty();
  };
  power.false_alarms += fails(right.actual) ? 1 : 0;

  // Zeros may be right, two rows may be alike, and argmax may have several answers.
  Expected& exact = (*all_exact)[right.output];
  // Such a target promises nothing where the right value is inf or NaN.
  for (int64_t i = 0; i < exact.size() && !precision.special_values; ++i) {
    if (!std::isfinite(exact.low(i))) exact.Undetermined(i);
  }
  const Positions inexact = Compare(exact, right.actual, right.tolerance).wrong;
  for (size_t i = 0; i < power.by_spoil.size(); ++i) {
    const HostTensor output = Spoiled(static_cast<Spoil>(i), right, draw);
    if (std::ranges::includes(inexact, Compare(exact, output, right.tolerance).wrong) &&
        !fails(output)) {
      continue;
    }
    ++power.by_spoil[i].spoiled;
    power.by_spoil[i].caught += fails(output) ? 1 : 0;
  }
}

Catch Power::total() const {
  Catch all;
  for (const Catch& one : by_spoil) all = {all.spoiled + one.spoiled, all.caught + one.caught};
  return all;
}

void Power::Add(const Power& other) {
  for (size_t i = 0; i < by_spoil.size(); ++i) {
    by_spoil[i].spoiled += other.by_spoil[i].spoiled;
    by_spoil[i].caught += other.by_spoil[i].caught;
  }
  false_alarms += other.false_alarms;
}

}  // namespace tilefuzz
