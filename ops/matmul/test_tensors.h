// Tensors for the tests of matmul and conv, as JSON. Their padding is poisoned.
#pragma once

#include <string>
#include <string_view>

#include "core/text.h"

namespace tilefuzz {

inline std::string Values(std::string_view shape, std::string_view values) {
  return Cat(R"({"shape": )", shape, R"(, "padding": "nan", "data": {"kind": "values", "values": )",
             values, "}}");
}

inline std::string Ones(std::string_view shape) {
  return Cat(R"({"shape": )", shape,
             R"(, "padding": "nan", "data": {"kind": "constant", "value": 1}})");
}

}  // namespace tilefuzz
