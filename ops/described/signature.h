// Parses an op's signature: "x: [*a, n@dim, *b] -> values: [*a, k, *b], indices: [*a, k, *b]".
#pragma once

#include <string_view>
#include <vector>

#include "ops/described/description.h"

namespace tilefuzz::described {

struct Signature {
  std::vector<TensorDescription> inputs;
  std::vector<TensorDescription> outputs;
};

// The expressions in it are not looked at.
absl::StatusOr<Signature> ParseSignature(std::string_view text);

// The names in an expression, less those of functions and constants.
std::vector<std::string> NamesIn(std::string_view expression);

// As it is written in a signature.
std::string ToString(const TensorDescription& tensor);

}  // namespace tilefuzz::described
