#include "reports/terminal/tensor_ascii.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_format.h"
#include "core/legible.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"
#include "device_model/page_map.h"
#include "reports/terminal/terminal.h"

namespace tilefuzz {
namespace {

constexpr int64_t kMaxCellsDown = 10;
constexpr int64_t kMaxCellsAcross = 7;
constexpr int kCellWidth = 11;
constexpr int64_t kLeftOut = -1;

// The indices to draw: all if they are few; else the first few, a gap, and the last two.
std::vector<int64_t> Shown(int64_t count, int64_t most) {
  std::vector<int64_t> shown;
  for (int64_t i = 0; i < (count <= most ? count : most - 3); ++i) shown.push_back(i);
  if (count > most) shown.insert(shown.end(), {kLeftOut, count - 2, count - 1});
  return shown;
}

// A cell is a tile; in row-major layout, a 2-D shard or else a page.
class Cells {
 public:
  Cells(const TensorSpec& spec, const Chip& chip)
      : spec_(spec), chip_(chip), map_(spec, chip), padded_(PaddedShapeOf(spec)) {
    const bool in_2d_shards = spec.memory.sharded() && spec.memory.strategy != Strategy::kNd;
    height_ = !spec.tiled() && in_2d_shards ? spec.memory.shard_shape[0] : map_.grid().page_height;
  }

  int64_t down() const { return CeilDiv(padded_.rows(), height_); }
  int64_t across() const { return map_.grid().pages_wide; }
  int64_t FirstRow(int64_t i) const { return i * height_; }
  int64_t FirstColumn(int64_t j) const { return j * map_.grid().page_width; }

  std::string Holder(int64_t i, int64_t j) const {
    const int bank = map_.Locate(FirstRow(i) / map_.grid().page_height * across() + j).bank;
    if (bank == PageLocation::kNoBank) return "NO CORE";
    if (spec_.memory.buffer == Buffer::kDram) return Cat("bank ", bank);
    return Cat(CoreCoord{bank % chip_.columns, bank / chip_.columns});
  }

  // The logical elements in it, starred if it also holds padding or a hole.
  std::string Contents(int64_t i, int64_t j) const {
    const int64_t rows_left = spec_.tiled() ? spec_.shape.height() - FirstRow(i) % padded_.height()
                                            : padded_.rows() - FirstRow(i);
    const int64_t rows = std::min(height_, rows_left);
    const int64_t columns = std::min(map_.grid().page_width, spec_.shape.width() - FirstColumn(j));
    return Cat(rows, "x", columns, rows < height_ || columns < map_.grid().page_width ? "*" : "");
  }

 private:
  const TensorSpec& spec_;
  const Chip& chip_;
  PageMap map_;
  PaddedShape padded_;
  int64_t height_;
};

std::string DrawCells(const Cells& cells) {
  const std::vector<int64_t> columns = Shown(cells.across(), kMaxCellsAcross);
  const int margin = static_cast<int>(Cat(cells.FirstRow(cells.down() - 1)).size());
  const auto line = [&](const std::string& label, char edge, const auto& text_of) {
    std::string text = absl::StrFormat("%*s %c", margin, label, edge);
    for (const int64_t j : columns) text += absl::StrFormat("%-*s%c", kCellWidth, text_of(j), edge);
    return text.substr(0, text.find_last_not_of(' ') + 1) + "\n";
  };
  const std::string border = line("", '+', [](int64_t) { return std::string(kCellWidth, '-'); });
  std::string picture =
      line("", ' ', [&](int64_t j) { return j == kLeftOut ? "" : Cat(cells.FirstColumn(j)); }) +
      border;
  for (const int64_t i : Shown(cells.down(), kMaxCellsDown)) {
    if (i == kLeftOut) {
      picture += line("", ':', [](int64_t) { return " ..."; }) + border;
      continue;
    }
    picture += line(Cat(cells.FirstRow(i)), '|', [&](int64_t j) {
      return j == kLeftOut ? " ..." : Cat(" ", cells.Holder(i, j));
    });
    picture += line("", '|',
                    [&](int64_t j) { return j == kLeftOut ? "" : Cat(" ", cells.Contents(i, j)); });
    picture += border;
  }
  return picture;
}

std::string DescribePages(const TensorSpec& spec, const Chip& chip) {
  const PageGrid pages = PageGridOf(spec);
  std::string text =
      Cat("logical ", spec.shape, ", padded ", PaddedShapeOf(spec), ": ", pages.pages_high, " x ",
          pages.pages_wide, spec.tiled() ? " tiles" : " pages", " of ",
          WithCommas(pages.page_bytes), " bytes\n");
  if (spec.memory.on_host()) return text;
  if (spec.memory.sharded()) {
    const ShardCut cut = ShardCutOf(spec);
    text += Cat(Join(cut.shards, " x "), cut.uneven() ? " uneven" : "", " shards on ",
                CoreCount(spec.memory.grid), " cores; ");
  }
  return Cat(text, WithCommas(BytesPerBank(spec, chip)), " bytes of each ", spec.memory.buffer,
             " bank\n");
}

}  // namespace

std::string DrawTensor(const TensorSpec& spec, const Chip& chip) {
  const absl::Status valid = CheckPlacement(spec, chip);
  std::string text = valid.ok() ? "" : Cat("INVALID: ", MessageOf(valid), "\n");
  if (!CheckFormat(spec).ok() || !CheckShardShape(spec).ok() || !CheckCores(spec, chip).ok())
    return text;
  text += DescribePages(spec, chip);
  if (spec.memory.on_host() || PageGridOf(spec).pages() == 0) return text;
  return text + DrawCells(Cells(spec, chip));
}

std::string DescribeTensor(const std::string& name, TensorSpec spec, const Chip& chip) {
  const absl::StatusOr<MemoryConfig> memory = ResolveShardShape(spec.memory, spec.shape);
  if (memory.ok()) spec.memory = *memory;
  return Legible(Cat("\n", name, ": ", spec, "\n")) +
         Indented(memory.ok() ? DrawTensor(spec, chip)
                              : Cat("INVALID: ", MessageOf(memory.status())));
}

}  // namespace tilefuzz
