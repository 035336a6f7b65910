// Shape patterns over an op's variables: reading the variables from shapes, and writing shapes from
// the variables.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ops/described/variables.h"

namespace tilefuzz::described {

struct PatternDim {
  std::optional<Expression> size;  // Absent for a group of dims.
  std::optional<size_t> variable;  // The group, or the size if it is only a name.
  std::vector<size_t> uses;
  std::optional<size_t> axis;
  bool broadcasts = false;
  std::optional<Expression> only_if;

  bool is_group() const { return !size; }
};

using Pattern = std::vector<PatternDim>;

absl::StatusOr<Pattern> ParsePattern(const TensorDescription& tensor, const Variables& variables);

struct ShapeOfInput {
  const Pattern* pattern;
  const Shape* shape;
};

// Gives a value to each variable that the shapes determine, and that has none yet. Where they
// disagree the earlier shape wins, and one whose rank does not fit is skipped.
void ReadShapes(std::span<const ShapeOfInput> inputs, Assignment& values);

// How many dims of that rank each entry of the pattern stands for.
std::optional<Dims> DimsPerEntry(const Pattern& pattern, int rank, const Assignment& values);

// Absent if a variable has no value or a size is negative. Where the pattern broadcasts and `like`
// has a dim of 1 or lacks the dim, so does the result.
std::optional<Shape> ShapeOf(const Pattern& pattern, const Assignment& values,
                             const Shape* like = nullptr);

// Whether ReadShapes can tell every variable of these patterns, one unknown at a time. Returns the
// variables that then have values, those in `known` included.
absl::StatusOr<std::vector<bool>> CheckReadable(std::span<const Pattern* const> patterns,
                                                const Variables& variables,
                                                std::vector<bool> known);

}  // namespace tilefuzz::described
