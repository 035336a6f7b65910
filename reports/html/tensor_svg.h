// A tensor as the HTML report draws it: the padded planes one below the other, with the borders of
// tiles and shards and the wrong elements.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/compare/wrong_map.h"

namespace tilefuzz {

// In pixels, from the tensor's top left corner. The area outside `data` is padding.
struct TensorDrawing {
  struct Label {
    double x = 0;
    double y = 0;
    std::string text;
  };

  double width = 0;
  double height = 0;
  // SVG paths. Lines too close together to tell apart are left out.
  std::string data;
  std::string wrong;
  std::string element_borders;
  std::string tile_borders;  // In row-major layout, those of planes.
  std::string shard_borders;

  std::vector<Label> rows;
  std::vector<Label> columns;
  std::vector<Label> holders;  // A shard's core or bank, where the label fits: "(3, 0)".
  std::string window;          // A note, if only part of the tensor is drawn.
};

// `map` may have no boxes. Absent if the tensor is empty.
std::optional<TensorDrawing> DrawingOf(const WrongMap& map);

}  // namespace tilefuzz
