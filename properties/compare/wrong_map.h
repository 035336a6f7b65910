// Where the wrong elements of a tensor lie, in a bounded form that a report can draw.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/json.h"
#include "core/tensor/tensor_spec.h"

namespace tilefuzz {

struct WrongMap {
  static constexpr size_t kMostBoxes = 200;

  // Of the logical tensor, seen as a matrix with all dims but the last multiplied together.
  struct Box {
    int64_t row = 0;
    int64_t column = 0;
    int64_t rows = 1;
    int64_t columns = 1;

    friend bool operator==(const Box&, const Box&) = default;
  };

  std::string tensor;
  TensorSpec spec;  // As the target held it.
  int64_t count = 0;
  // With 1, the boxes hold the wrong elements and no others. If that would take too many, they are
  // made of the squares of this side that hold a wrong element.
  int64_t grain = 1;
  std::vector<Box> boxes;
};

// `wrong` holds row-major positions, in order.
WrongMap MapWrongElements(std::string tensor, TensorSpec spec, std::span<const int64_t> wrong);

Json ToJson(const WrongMap& map);
WrongMap ReadWrongMap(const Field& field);

}  // namespace tilefuzz
