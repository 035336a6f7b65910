#include "ops/described/patterns.h"

#include <algorithm>
#include <cmath>

#include "core/case/limits.h"
#include "ops/described/ranges.h"

namespace tilefuzz::described {
namespace {

bool HasRole(const Variables& variables, std::optional<size_t> i, VariableDescription::Role role) {
  return i && variables[*i].role == role;
}

absl::StatusOr<PatternDim> ParsePatternDim(const DimDescription& text, const Variables& variables) {
  using enum VariableDescription::Role;
  PatternDim dim = {.variable = variables.Find(text.size), .broadcasts = text.broadcasts};
  ASSIGN_OR_RETURN(dim.only_if, variables.ParseExpression(text.only_if, ValueKind::kCondition));
  if (text.is_group) {
    if (!dim.variable) return Invalid("*", text.size, " is in the shape of no input");
    if (!HasRole(variables, dim.variable, kDims))
      return Invalid(text.size, " is used both with a * and as one number");
    dim.uses = {*dim.variable};
    return dim;
  }
  if (HasRole(variables, dim.variable, kDims))
    return Invalid(text.size, " is used both with a * and as one number");
  ASSIGN_OR_RETURN(dim.size, variables.ParseExpression(text.size, ValueKind::kWhole));
  dim.uses = variables.UsedBy(dim.size.value());
  if (text.axis.empty()) return dim;
  dim.axis = variables.Find(text.axis);
  if (HasRole(variables, dim.axis, kAxis)) return dim;
  return Invalid("@", text.axis, " declares an axis, so ", text.axis, " cannot be anything else");
}

bool HasFixedCount(const ParsedVariable& group) {
  return group.low && group.range.low == group.range.high;
}

// Absent for a group that takes whatever dims are left.
std::optional<int> KnownCount(const PatternDim& dim, const Assignment& values) {
  if (!dim.is_group()) return 1;
  const size_t group = dim.variable.value();
  if (dim.broadcasts) return std::nullopt;
  if (values.Has(group)) return std::get<Dims>(values[group]).size();
  if (!HasFixedCount(values.variables()[group])) return std::nullopt;
  const Ends ends = EndsOf(values, group);
  return ends.low == ends.high ? std::optional<int>(ends.low) : std::nullopt;
}

// The size that a dim must have.
struct Equation {
  const PatternDim* dim;
  int64_t size;
};

// Sizes are taken to be about linear in the unknown. If no value fits exactly, a near one is set.
void Solve(const Equation& equation, size_t unknown, Assignment& values) {
  const auto size_at = [&](int64_t x) {
    values[unknown] = x;
    return values.Number(equation.dim->size.value()).value_or(0);
  };
  // A multiple of all usual divisors, so that rounding does not disturb the slope.
  constexpr int64_t kFar = int64_t{720720} * 64;
  const double near = size_at(kFar);
  const double slope = (size_at(2 * kFar) - near) / kFar;
  const auto size = static_cast<double>(equation.size);
  const double estimate = slope == 0 ? size : kFar + (size - near) / slope;
  const auto guess = static_cast<int64_t>(std::clamp<double>(std::round(estimate), 0, kMaxDim));
  for (const int64_t x : {guess, guess + 1, std::max<int64_t>(guess - 1, 0)}) {
    if (size_at(x) == size) return;
  }
  values[unknown] = std::max<int64_t>(guess, 1);
}

// Plain names go first, so that `n` is read from [n] and not guessed from [n*g].
void SolveAll(std::span<const Equation> equations, Assignment& values) {
  for (const auto& [dim, size] : equations) {
    if (dim->variable && !values.Has(*dim->variable)) values[*dim->variable] = size;
  }
  const auto is_unknown = [&](size_t i) { return !values.Has(i); };
  for (bool progress = true; std::exchange(progress, false);) {
    for (const Equation& equation : equations) {
      const std::vector<size_t>& uses = equation.dim->uses;
      if (std::ranges::count_if(uses, is_unknown) != 1) continue;
      const size_t unknown = *std::ranges::find_if(uses, is_unknown);
      if (values.variables().NameOf(unknown).type.kind != ValueKind::kWhole) continue;
      Solve(equation, unknown, values);
      progress = true;
    }
  }
}

void Broadcast(const Dims& dims, ArgValue& group) {
  Dims all = (group.index() == 0 ? Dims() : std::get<Dims>(group)).Lifted(dims.size());
  for (int i = -dims.size(); i < 0; ++i) {
    if (all[i] == 1) all[i] = dims[i];
  }
  group = all;
}

}  // namespace

absl::StatusOr<Pattern> ParsePattern(const TensorDescription& tensor, const Variables& variables) {
  Pattern pattern;
  for (const DimDescription& text : tensor.dims) {
    absl::StatusOr<PatternDim> dim = ParsePatternDim(text, variables);
    RETURN_IF_ERROR(Within(Cat("the shape of ", tensor.name), dim.status()));
    pattern.push_back(*std::move(dim));
  }
  return pattern;
}

std::optional<Dims> DimsPerEntry(const Pattern& pattern, int rank, const Assignment& values) {
  Dims counts;
  int64_t total = 0;
  int open = -1;  // The entry that takes the rest, up to the next axis or the end.
  const auto reach = [&](int64_t position) {
    if (open >= 0 && position > total) counts[open] = position - std::exchange(total, position);
    open = -1;
    return total == position;
  };
  for (const PatternDim& dim : pattern) {
    if (dim.axis) {
      if (!values.Has(*dim.axis)) return std::nullopt;
      const int64_t axis = std::get<int64_t>(values[*dim.axis]);
      if (axis >= rank || !reach(axis < 0 ? axis + rank : axis)) return std::nullopt;
    }
    const std::optional<int> count = KnownCount(dim, values);
    if (!count && open >= 0) return std::nullopt;
    if (!count) open = counts.size();
    counts.push_back(count.value_or(0));
    total += count.value_or(0);
  }
  return reach(rank) ? std::optional(counts) : std::nullopt;
}

void ReadShapes(std::span<const ShapeOfInput> inputs, Assignment& values) {
  absl::InlinedVector<Equation, 16> equations;
  absl::InlinedVector<std::pair<size_t, Dims>, 2> broadcast_groups;
  for (const auto& [pattern, shape] : inputs) {
    const std::optional<Dims> counts = DimsPerEntry(*pattern, shape->rank(), values);
    for (int entry = 0, first = 0; counts && entry < counts->size(); ++entry) {
      const PatternDim& dim = (*pattern)[entry];
      const int last = first + static_cast<int>((*counts)[entry]);
      if (!dim.is_group()) {
        if (!dim.broadcasts || (*shape)[first] != 1) equations.push_back({&dim, (*shape)[first]});
      } else if (dim.broadcasts) {
        broadcast_groups.emplace_back(dim.variable.value(), shape->dims().Slice(first, last));
      } else if (!values.Has(dim.variable.value())) {
        values[dim.variable.value()] = shape->dims().Slice(first, last);
      }
      first = last;
    }
  }
  const auto known = std::ranges::remove_if(
      broadcast_groups, [&](const auto& group) { return values.Has(group.first); });
  broadcast_groups.erase(known.begin(), known.end());
  for (const auto& [group, dims] : broadcast_groups) Broadcast(dims, values[group]);
  SolveAll(equations, values);
}

std::optional<Shape> ShapeOf(const Pattern& pattern, const Assignment& values, const Shape* like) {
  const bool follows = like != nullptr && std::ranges::any_of(pattern, &PatternDim::broadcasts);
  const std::optional<Dims> counts =
      follows ? DimsPerEntry(pattern, like->rank(), values) : std::nullopt;
  Dims shape;
  for (int entry = 0, end = 0; entry < std::ssize(pattern); ++entry) {
    const PatternDim& dim = pattern[entry];
    if (dim.only_if && !dim.only_if->Holds(values)) continue;
    if (dim.is_group() && !values.Has(dim.variable.value())) return std::nullopt;
    Dims dims = dim.is_group() ? std::get<Dims>(values[dim.variable.value()])
                               : Dims{values.Whole(dim.size.value()).value_or(-1)};
    if (counts) end += static_cast<int>((*counts)[entry]);
    if (counts && dim.broadcasts) {
      dims = dims.Slice(std::max(dims.size() - static_cast<int>((*counts)[entry]), 0));
      for (int i = -dims.size(); i < 0; ++i) {
        if ((*like)[end + i] == 1) dims[i] = 1;
      }
    }
    for (const int64_t size : dims) {
      if (size < 0 || shape.size() == Dims::kCapacity) return std::nullopt;
      shape.push_back(size);
    }
  }
  return Shape(shape);
}

absl::StatusOr<std::vector<bool>> CheckReadable(std::span<const Pattern* const> patterns,
                                                const Variables& variables,
                                                std::vector<bool> known) {
  std::vector<const PatternDim*> dims;
  for (const Pattern* pattern : patterns) {
    const PatternDim* open = nullptr;
    for (const PatternDim& dim : *pattern) {
      dims.push_back(&dim);
      if (dim.axis) open = nullptr;
      if (!dim.is_group()) continue;
      const ParsedVariable& group = variables[dim.variable.value()];
      if (!dim.broadcasts && (known[dim.variable.value()] || HasFixedCount(group))) continue;
      if (open != nullptr) {
        return Invalid("nothing says where *", variables[open->variable.value()].name,
                       " ends and *", group.name,
                       " begins; put an axis between them, as in [*a, n@dim, *b]");
      }
      open = &dim;
    }
    for (const PatternDim& dim : *pattern) {
      if (dim.is_group() && !dim.broadcasts) known[dim.variable.value()] = true;
    }
  }
  const auto is_unknown = [&](size_t i) { return !known[i]; };
  for (size_t round = 0; round < dims.size(); ++round) {
    for (const PatternDim* dim : dims) {
      if (std::ranges::count_if(dim->uses, is_unknown) == 1)
        known[*std::ranges::find_if(dim->uses, is_unknown)] = true;
    }
  }
  for (const PatternDim* dim : dims) {
    if (std::ranges::none_of(dim->uses, is_unknown)) continue;
    return Invalid("the shapes do not tell the sizes in `", dim->size.value().text(),
                   "` apart; all but one must be an argument, or a dim of an input");
  }
  return known;
}

}  // namespace tilefuzz::described
