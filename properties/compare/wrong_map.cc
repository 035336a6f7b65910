#include "properties/compare/wrong_map.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/arithmetic.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

using Box = WrongMap::Box;

// Runs of marked cells along each row, joined to an equal run just above. Absent if too many.
std::optional<std::vector<Box>> BoxesOf(std::span<const int64_t> cells, int64_t width) {
  std::vector<Box> boxes;
  std::map<int64_t, size_t> latest_at_column;
  for (size_t first = 0, end = 1; first < cells.size(); first = end++) {
    Box run = {cells[first] / width, cells[first] % width};
    for (;
         end < cells.size() && cells[end] == cells[end - 1] + 1 && run.column + run.columns < width;
         ++end) {
      ++run.columns;
    }
    if (const auto latest = latest_at_column.find(run.column); latest != latest_at_column.end()) {
      Box& above = boxes[latest->second];
      if (above.row + above.rows == run.row && above.columns == run.columns) {
        ++above.rows;
        continue;
      }
    }
    if (boxes.size() == WrongMap::kMostBoxes) return std::nullopt;
    latest_at_column[run.column] = boxes.size();
    boxes.push_back(run);
  }
  return boxes;
}

// The cells of a matrix of half the height and width.
std::vector<int64_t> Halved(std::span<const int64_t> cells, int64_t width) {
  std::vector<int64_t> halved;
  for (const int64_t cell : cells) {
    const int64_t merged = cell / width / 2 * CeilDiv(width, 2) + cell % width / 2;
    if (halved.empty() || halved.back() != merged) halved.push_back(merged);
  }
  std::ranges::sort(halved);
  halved.erase(std::unique(halved.begin(), halved.end()), halved.end());
  return halved;
}

}  // namespace

WrongMap MapWrongElements(std::string tensor, TensorSpec spec, std::span<const int64_t> wrong) {
  WrongMap map = {std::move(tensor), std::move(spec), std::ssize(wrong)};
  const Shape& shape = map.spec.shape;
  std::vector<int64_t> coarser;
  std::optional<std::vector<Box>> boxes;
  for (int64_t width = shape.width(); !(boxes = BoxesOf(wrong, width)); width = CeilDiv(width, 2)) {
    coarser = Halved(wrong, width);
    wrong = coarser;
    map.grain *= 2;
  }
  for (const Box& box : *boxes) {
    const int64_t row = box.row * map.grain;
    const int64_t column = box.column * map.grain;
    map.boxes.push_back({row, column, std::min(box.rows * map.grain, shape.rows() - row),
                         std::min(box.columns * map.grain, shape.width() - column)});
  }
  return map;
}

Json ToJson(const WrongMap& map) {
  Json boxes = Json::array();
  for (const Box& box : map.boxes) boxes.push_back({box.row, box.column, box.rows, box.columns});
  return {{"tensor", map.tensor},
          {"spec", ToJson(map.spec)},
          {"count", map.count},
          {"grain", map.grain},
          {"boxes", std::move(boxes)}};
}

WrongMap ReadWrongMap(const Field& field) {
  field.AllowKeys({"tensor", "spec", "count", "grain", "boxes"});
  const Field spec = field["spec"];
  WrongMap map = {field["tensor"].String(),
                  {ReadShape(spec["shape"]), spec["dtype"].Enum<DType>(),
                   spec["layout"].Enum<Layout>(), ReadMemoryConfig(spec["memory"])},
                  field["count"].Count(),
                  field["grain"].Count()};
  const Shape& shape = map.spec.shape;
  for (const Field& entry : field["boxes"].Items(0, WrongMap::kMostBoxes)) {
    const std::vector<Field> numbers = entry.Items(4, 4);
    const int64_t row = numbers[0].Integer(0, shape.rows() - 1);
    const int64_t column = numbers[1].Integer(0, shape.width() - 1);
    map.boxes.push_back({row, column, numbers[2].Integer(1, shape.rows() - row),
                         numbers[3].Integer(1, shape.width() - column)});
  }
  return map;
}

}  // namespace tilefuzz
