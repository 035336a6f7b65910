#include "reports/html/tensor_svg.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "core/arithmetic.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "core/tensor/tile.h"

namespace tilefuzz {
namespace {

constexpr int64_t kMaxElementsAlongSide = 2048;
constexpr int64_t kMaxCoresDrawn = 4096;

// In pixels.
constexpr double kWidest = 420;
constexpr double kTallest = 224;
constexpr double kNarrowest = 96;
constexpr double kLargestElement = 28;
constexpr double kSmallestMark = 2.5;
constexpr double kClosestLines = 4;
constexpr double kLabelWidth = 44;
constexpr double kLabelHeight = 14;

// The part of the rows or of the columns that is drawn, and at what scale.
struct Span {
  int64_t first = 0;
  int64_t end = 0;
  double pixels_each = 1;

  double count() const { return static_cast<double>(end - first); }
  double Pixels(int64_t elements) const { return static_cast<double>(elements) * pixels_each; }
  double At(int64_t position) const {
    return std::round(10 * Pixels(std::clamp(position, first, end) - first)) / 10;
  }
};

Span SpanAround(int64_t position, int64_t size) {
  const int64_t first = std::clamp<int64_t>(position - kMaxElementsAlongSide / 4, 0,
                                            std::max<int64_t>(size - kMaxElementsAlongSide, 0));
  const int64_t aligned = RoundUp(first, kTileSide);
  return {aligned, std::min(size, aligned + kMaxElementsAlongSide)};
}

// The positions of borders, including both ends of the span.
using Cuts = std::vector<int64_t>;

template <typename Key>
Cuts CutsWhereChanges(const Span& span, Key key) {
  Cuts cuts = {span.first};
  for (int64_t i = span.first + 1; i < span.end; ++i) {
    if (key(i) != key(i - 1)) cuts.push_back(i);
  }
  cuts.push_back(span.end);
  return cuts;
}

Cuts CutsEvery(const Span& span, int64_t size) {
  return CutsWhereChanges(span, [size](int64_t i) { return i / size; });
}

class Canvas {
 public:
  explicit Canvas(const WrongMap& map) : spec_(map.spec), padded_(PaddedShapeOf(spec_)) {
    const WrongMap::Box focus = map.boxes.empty() ? WrongMap::Box() : map.boxes[0];
    down_ = SpanAround(PaddedRow(focus.row), padded_.rows());
    across_ = SpanAround(focus.column, padded_.width());
    // Elements are square unless that leaves a sliver.
    const double square =
        std::min({kWidest / across_.count(), kTallest / down_.count(), kLargestElement});
    for (Span* span : {&down_, &across_}) {
      span->pixels_each = std::clamp(kNarrowest / span->count(), square, kLargestElement);
    }
  }

  const Span& down() const { return down_; }
  const Span& across() const { return across_; }

  // A box of the logical tensor, which the padding between planes may break up.
  std::string Fill(const WrongMap::Box& box) const {
    const int64_t end = box.row + box.rows;
    const int64_t height = spec_.shape.height();
    if (height == padded_.height()) return Rectangle(box.row, end, box);
    std::string path;
    for (int64_t plane = std::max(box.row / height, down_.first / padded_.height());
         plane * height < end && plane * padded_.height() < down_.end; ++plane) {
      path += Rectangle(PaddedRow(std::max(box.row, plane * height)),
                        PaddedRow(std::min(end, (plane + 1) * height) - 1) + 1, box);
    }
    return path;
  }

  std::string Lines(const Cuts& rows, const Cuts& columns) const {
    const double width = across_.At(across_.end);
    const double height = down_.At(down_.end);
    std::string path;
    if (height >= kClosestLines * static_cast<double>(rows.size() - 1)) {
      for (const int64_t row : rows) path += absl::StrFormat("M0 %gh%g", down_.At(row), width);
    }
    if (width >= kClosestLines * static_cast<double>(columns.size() - 1)) {
      for (const int64_t column : columns)
        path += absl::StrFormat("M%g 0v%g", across_.At(column), height);
    }
    return path;
  }

 private:
  int64_t PaddedRow(int64_t row) const {
    return row / spec_.shape.height() * padded_.height() + row % spec_.shape.height();
  }

  std::string Rectangle(int64_t first_row, int64_t end_row, const WrongMap::Box& box) const {
    const int64_t end_column = box.column + box.columns;
    if (first_row >= down_.end || end_row <= down_.first || box.column >= across_.end ||
        end_column <= across_.first) {
      return "";
    }
    const double x = across_.At(box.column);
    const double y = down_.At(first_row);
    const double width = std::max(across_.At(end_column) - x, kSmallestMark);
    const double height = std::max(down_.At(end_row) - y, kSmallestMark);
    return absl::StrFormat("M%g %gh%gv%gh-%gz", x, y, width, height, width);
  }

  const TensorSpec& spec_;
  PaddedShape padded_;
  Span down_;
  Span across_;
};

std::string HolderOf(int64_t shard, const MemoryConfig& memory,
                     const std::vector<CoreCoord>& cores) {
  if (memory.strategy == Strategy::kNd) shard %= std::ssize(cores);
  if (shard >= std::ssize(cores)) return "no core";
  return memory.buffer == Buffer::kDram ? Cat("bank ", cores[shard].x) : Cat(cores[shard]);
}

void DrawShards(const TensorSpec& spec, const Canvas& canvas, TensorDrawing& drawing) {
  const ShardCut cut = ShardCutOf(spec);
  const PageGrid pages = PageGridOf(spec);
  const auto shard_at = [&](int64_t row, int64_t column) {
    Dims at = cut.tensor_in_pages.Unravel(row / pages.page_height * pages.pages_wide +
                                          column / pages.page_width);
    for (int i = 0; i < at.size(); ++i) at[i] /= cut.shard_in_pages[i];
    return Dot(at, cut.shards.Strides());
  };
  const Span& down = canvas.down();
  const Span& across = canvas.across();
  const Cuts rows = CutsWhereChanges(down, [&](int64_t row) { return shard_at(row, 0); });
  const Cuts columns =
      CutsWhereChanges(across, [&](int64_t column) { return shard_at(0, column); });
  drawing.shard_borders = canvas.Lines(rows, columns);

  const std::vector<CoreCoord> cores = CoresInOrder(spec.memory.grid, spec.memory.orientation);
  for (size_t i = 1; i < rows.size(); ++i) {
    if (down.Pixels(rows[i] - rows[i - 1]) < kLabelHeight) continue;
    for (size_t j = 1; j < columns.size(); ++j) {
      if (across.Pixels(columns[j] - columns[j - 1]) < kLabelWidth) continue;
      drawing.holders.push_back(
          {across.At(columns[j]), down.At(rows[i]),
           HolderOf(shard_at(rows[i - 1], columns[j - 1]), spec.memory, cores)});
    }
  }
}

// The cuts that are far enough apart to be numbered. The last always is.
Cuts Ticks(const Span& span, const Cuts& cuts, double room) {
  Cuts ticks = {span.first};
  for (const int64_t cut : cuts) {
    if (span.Pixels(cut - ticks.back()) >= room && span.Pixels(span.end - cut) >= room)
      ticks.push_back(cut);
  }
  ticks.push_back(span.end);
  return ticks;
}

void DrawGrid(const TensorSpec& spec, const Canvas& canvas, TensorDrawing& drawing) {
  const Span& down = canvas.down();
  const Span& across = canvas.across();
  const PaddedShape padded = PaddedShapeOf(spec);
  const Cuts rows = CutsEvery(down, spec.tiled() ? kTileSide : padded.height());
  const Cuts columns = CutsEvery(across, spec.tiled() ? kTileSide : padded.width());
  drawing.tile_borders = canvas.Lines(rows, columns);
  drawing.element_borders = canvas.Lines(CutsEvery(down, 1), CutsEvery(across, 1));
  for (const int64_t row : Ticks(down, rows, 2 * kLabelHeight))
    drawing.rows.push_back({0, down.At(row), Cat(row)});
  for (const int64_t column : Ticks(across, CutsEvery(across, kTileSide), kLabelWidth)) {
    drawing.columns.push_back({across.At(column), 0, Cat(column)});
  }
  if (down.end - down.first < padded.rows() || across.end - across.first < padded.width()) {
    drawing.window = Cat("Only a part of the ", WithCommas(padded.rows()), " x ",
                         WithCommas(padded.width()), " padded elements is drawn.");
  }
}

}  // namespace

std::optional<TensorDrawing> DrawingOf(const WrongMap& map) {
  const TensorSpec& spec = map.spec;
  if (spec.shape.elements() == 0) return std::nullopt;
  // The shard spec itself may be the bug. Then draw the tensor without shards.
  if (!CheckShardShape(spec).ok() || CoreCount(spec.memory.grid) > kMaxCoresDrawn) {
    WrongMap plain = map;
    plain.spec.memory = {};
    return DrawingOf(plain);
  }
  const Canvas canvas(map);
  TensorDrawing drawing = {canvas.across().At(canvas.across().end),
                           canvas.down().At(canvas.down().end),
                           canvas.Fill({0, 0, spec.shape.rows(), spec.shape.width()})};
  for (const WrongMap::Box& box : map.boxes) drawing.wrong += canvas.Fill(box);
  DrawGrid(spec, canvas, drawing);
  if (spec.memory.sharded()) DrawShards(spec, canvas, drawing);
  return drawing;
}

}  // namespace tilefuzz
