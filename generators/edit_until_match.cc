#include "generators/edit_until_match.h"

#include <algorithm>

#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/one_change.h"

namespace tilefuzz {
namespace {

constexpr int64_t kLargestDim = 300;

// The share of the condition that holds: of all clauses, and of an either-or's best branch.
double Progress(const Expression& where, const StepView& step) {
  double progress = 0;
  if (const std::vector<Expression> clauses = where.Clauses(); clauses.size() > 1) {
    for (const Expression& clause : clauses) progress += Progress(clause, step);
    return progress / static_cast<double>(clauses.size());
  }
  const std::vector<Expression> branches = where.Branches();
  if (branches.size() == 1) return Holds(where, step) ? 1 : 0;
  for (const Expression& branch : branches) progress = std::max(progress, Progress(branch, step));
  return progress;
}

double Progress(const Expression& where, const Case& c) {
  const std::vector<TracedStep> traced = Trace(c);
  return Progress(where, {c, traced.size() - 1, traced.back()});
}

// Half the time, sets a size to about one of the condition's own numbers.
Edit DrawEditTowards(Draw& draw, const Case& c, std::span<const int64_t> numbers,
                     const Chip& chip) {
  const std::vector<NumberField> fields = NumberFieldsOf(c);
  if (fields.empty() || numbers.empty() || draw.Percent(50))
    return DrawOneChange(draw, c, chip, kLargestDim);
  const NumberField& field = draw.OneOf(fields);
  const int64_t number = draw.OneOf(numbers);
  const int64_t value =
      draw.Percent(40) ? number : draw.Between(number - 1, number + number / 2 + 1);
  return SetNumber(field, std::max(value, field.least));
}

}  // namespace

std::optional<Case> EditUntilMatch(Draw& draw, Case c, const Expression& where, const Chip& chip,
                                   int64_t max_elements) {
  const std::vector<int64_t> numbers = where.Numbers();
  double progress = Progress(where, c);
  for (int change = 0; change < kEditsToMatch; ++change) {
    Case changed = Apply(c, DrawEditTowards(draw, c, numbers, chip));
    if (EffortOf(changed) > max_elements) continue;
    const double now = Progress(where, changed);
    if (now < progress || HasEmptyTensor(changed) || !Validity(changed, chip).ok()) continue;
    if (now == 1) return changed;
    c = std::move(changed);
    progress = now;
  }
  return std::nullopt;
}

}  // namespace tilefuzz
