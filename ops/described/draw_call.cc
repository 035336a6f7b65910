// Draws a call of a described op. The first input is drawn as any op's is and then fitted to its
// pattern; the other variables are drawn in order.
#include <algorithm>

#include "core/case/limits.h"
#include "ops/described/calls.h"
#include "ops/described/ranges.h"
#include "ops/spec/draw_shapes.h"

namespace tilefuzz::described {
namespace {

using Role = VariableDescription::Role;

constexpr int kTriesToFit = 12;
constexpr int64_t kMostTensorsInList = 6;
constexpr int64_t kWorkPerBudget = 64;

bool Uses(const PatternDim& dim, size_t variable) {
  return std::ranges::count(dim.uses, variable) > 0;
}

class CallDrawer {
 public:
  CallDrawer(const Op& op, Draw& draw, int64_t budget)
      : op_(op), variables_(*op.variables), draw_(draw), budget_(budget), values_(variables_) {}

  // Gives every variable a value, such that the first input is as near to `first` as may be.
  bool DrawAround(const Shape& first) {
    first_ = {&op_.inputs[0].pattern, &first};
    if (!DrawWhatPlacesDims()) return false;
    const std::optional<Dims> counts = DimsPerEntry(*first_.pattern, first.rank(), values_);
    if (!counts) return false;
    counts_ = *counts;
    ReadShapes({&first_, 1}, values_);
    return std::ranges::all_of(variables_.order(), [&](size_t i) { return Settle(i); });
  }

  std::optional<Shape> FirstShape() const {
    return ShapeOf(*first_.pattern, values_, first_.shape);
  }

  bool AddToCall(Call& call) {
    values_.WriteArguments(call.args);
    for (size_t role = 0; role < op_.inputs.size(); ++role) {
      const ParsedInput& input = op_.inputs[role];
      const int64_t count = input.count ? std::get<int64_t>(values_[*input.count]) : 1;
      if (count < 1 || count > kMaxInputsOfStep - std::ssize(op_.inputs)) return false;
      if (op_.text.inputs[role].optional && !IsGiven(role)) {
        call.SkipInput();
        continue;
      }
      for (int64_t i = role == 0 ? 1 : 0; i < count; ++i) {
        const std::optional<Shape> shape = DrawBroadcast(input.pattern);
        if (!shape || shape->rank() > kMaxRank) return false;
        call.AddInput(*shape);
      }
    }
    return true;
  }

 private:
  // The axes, and the arguments that say how many dims a group has.
  bool DrawWhatPlacesDims() {
    const int rank = first_.shape->rank();
    for (size_t i = 0; i < variables_.size(); ++i) {
      if (variables_[i].role == Role::kAxis) {
        if (rank == 0) return false;
        const int64_t axis =
            draw_.Feature(FeatureOf(i), [&] { return (DrawAxis(draw_, rank) + rank) % rank; });
        values_[i] = MaybeFromEnd(draw_, axis, rank);
      }
      for (const size_t needed : variables_[i].needs) {
        if (variables_[i].role == Role::kDims && !values_.Has(needed) &&
            !DrawInRange(draw_, values_, needed, FeatureOf(needed), budget_)) {
          return false;
        }
      }
    }
    return true;
  }

  bool Settle(size_t i) {
    const ParsedVariable& variable = variables_[i];
    if (variable.role == Role::kDims) return SettleDims(i);
    const std::string feature = FeatureOf(i);
    const bool is_pinned =
        variable.role == Role::kSize && draw_.Pinned(Cat("size.", variable.name));
    if (values_.Has(i) && !is_pinned) return MoveIntoRange(values_, i);
    if (!DrawInRange(draw_, values_, i, feature, RoomFor(i))) return false;
    // In a product such as `n*g`, the first input leaves only its divisors.
    if (const std::optional<int64_t> product = SizeInFirstInput(i); product && !is_pinned) {
      const Ends ends = EndsOf(values_, i);
      std::vector<int64_t> divisors = DivisorsOf(*product, ends.high);
      std::erase_if(divisors, [&](int64_t x) { return x < ends.low; });
      if (!divisors.empty() && draw_.Percent(85)) values_[i] = draw_.OneOf(divisors);
      if (!MoveIntoRange(values_, i)) return false;
    }
    ReadShapes({&first_, 1}, values_);
    return true;
  }

  bool SettleDims(size_t i) {
    const auto [fewest, most] = EndsOf(values_, i);
    if (fewest > most) return false;
    if (!values_.Has(i)) {
      const int highest = static_cast<int>(std::min(most, std::max<int64_t>(fewest, 4)));
      values_[i] = DrawShape(draw_, RoomFor(i), static_cast<int>(fewest), highest).dims();
    }
    Dims& dims = std::get<Dims>(values_[i]);
    if (!variables_[i].may_be_empty) std::ranges::replace(dims, 0, 1);
    const auto broadcasts = [&](const PatternDim& dim) { return dim.broadcasts && Uses(dim, i); };
    if (std::ranges::any_of(*first_.pattern, broadcasts) && draw_.Percent(40)) {
      // The first input is the smaller one.
      int64_t room = budget_ / std::max<int64_t>(dims.Product(), 1);
      if (dims.size() < most && draw_.Percent(30)) dims.Insert(0, 1);
      for (int64_t& size : dims) {
        if (size == 1 && draw_.Percent(60))
          room /= size = draw_.Size("", std::max<int64_t>(room, 2));
      }
    }
    return MoveIntoRange(values_, i);
  }

  // Of a dim whose expression has this whole number and another unknown.
  std::optional<int64_t> SizeInFirstInput(size_t variable) const {
    if (variables_[variable].range.kind != Range::Kind::kInt) return std::nullopt;
    int64_t position = 0;
    for (int entry = 0; entry < counts_.size(); position += counts_[entry++]) {
      const PatternDim& dim = (*first_.pattern)[entry];
      if (!dim.is_group() && !dim.variable && Uses(dim, variable)) return (*first_.shape)[position];
    }
    return std::nullopt;
  }

  // How large it may be before some tensor, or the work, is over the budget.
  int64_t RoomFor(size_t variable) const {
    if (op_.inputs.back().count == variable) return kMostTensorsInList;
    if (variables_[variable].is_argument()) return budget_;
    Assignment least = values_;
    least[variable] = ArgValue();
    for (const size_t i : variables_.order()) {
      if (!least.Has(i)) MoveIntoRange(least, i);
    }
    int64_t largest = 1;
    const auto measure = [&](const Pattern& pattern) {
      const auto has_it = [&](const PatternDim& dim) { return Uses(dim, variable); };
      if (std::ranges::none_of(pattern, has_it)) return;
      largest = std::max(largest, ShapeOf(pattern, least).value_or(Shape()).elements());
    };
    for (const ParsedInput& input : op_.inputs) measure(input.pattern);
    for (const ParsedOutput& output : op_.outputs) measure(output.pattern);
    if (op_.work) largest = std::max(largest, least.Whole(*op_.work).value_or(0) / kWorkPerBudget);
    const int64_t* start = std::get_if<int64_t>(&least[variable]);
    const int64_t unit = start != nullptr ? std::max<int64_t>(*start, 1) : 1;
    return std::max<int64_t>(SaturatingProduct(budget_ / largest, unit), 2);
  }

  // Under which --where pins it. A size that is an input's h or w may be pinned as that.
  std::string FeatureOf(size_t i) const {
    const ParsedVariable& variable = variables_[i];
    if (variable.is_argument())
      return Cat("args.", variable.argument, variable.entry ? Cat("[", *variable.entry, "]") : "");
    for (size_t input = 1; input < op_.inputs.size(); ++input) {
      const Pattern& pattern = op_.inputs[input].pattern;
      for (size_t from_end = 1; from_end <= std::min<size_t>(pattern.size(), 2); ++from_end) {
        std::string side = Cat("in", input, from_end == 1 ? ".w" : ".h");
        if (pattern[pattern.size() - from_end].variable == i && draw_.Pinned(side)) return side;
      }
    }
    return Cat("size.", variable.name);
  }

  bool IsGiven(size_t input) {
    const std::optional<Expression>& only_if = op_.inputs[input].only_if;
    return (!only_if || only_if->Holds(values_)) && draw_.Percent(60);
  }

  // Some dims that may broadcast become 1, and a group of them may lose its first dims.
  std::optional<Shape> DrawBroadcast(const Pattern& pattern) {
    std::optional<Shape> shape = ShapeOf(pattern, values_);
    if (!shape || std::ranges::none_of(pattern, &PatternDim::broadcasts) || draw_.Percent(30))
      return shape;
    Shape like = *shape;
    for (int64_t& size : like.dims()) size = draw_.Percent(45) ? 1 : 2;
    if (pattern[0].is_group() && pattern[0].broadcasts && draw_.Percent(30)) {
      const int dims = std::get<Dims>(values_[pattern[0].variable.value()]).size();
      like = Shape(like.dims().Slice(static_cast<int>(draw_.Between(0, dims))));
    }
    return ShapeOf(pattern, values_, &like);
  }

  const Op& op_;
  const Variables& variables_;
  Draw& draw_;
  int64_t budget_;
  Assignment values_;
  ShapeOfInput first_ = {};
  Dims counts_;  // How many dims of the first input each entry of its pattern has.
};

std::pair<int, int> RanksOf(const Pattern& pattern, const Variables& variables) {
  const Assignment none(variables);
  int64_t lowest = 0;
  int64_t highest = 0;
  for (const PatternDim& dim : pattern) {
    Ends ends = dim.is_group() ? EndsOf(none, dim.variable.value()) : Ends{1, 1};
    if (ends.low > ends.high) ends = {0, kMaxRank};  // It depends on an argument.
    lowest += ends.low;
    highest += ends.high;
  }
  return {std::min<int64_t>(lowest, kMaxRank), std::min<int64_t>(highest, kMaxRank)};
}

}  // namespace

Shape DrawFirstShape(const Op& op, Draw& draw, int64_t budget) {
  const auto [lowest, highest] = RanksOf(op.inputs[0].pattern, *op.variables);
  const Shape any = DrawShape(draw, budget, lowest, highest);
  for (int i = 0; i < kTriesToFit; ++i) {
    CallDrawer drawer(op, draw, budget);
    const std::optional<Shape> fitted = drawer.DrawAround(any) ? drawer.FirstShape() : std::nullopt;
    if (fitted && fitted->rank() <= kMaxRank) return *fitted;
  }
  return any;
}

bool DrawRestOfCall(const Op& op, Draw& draw, Call& call, int64_t budget) {
  const Shape first = call.shape(0);
  for (int i = 0; i < kTriesToFit; ++i) {
    CallDrawer drawer(op, draw, budget);
    if (drawer.DrawAround(first) && drawer.FirstShape() == first) return drawer.AddToCall(call);
  }
  return false;
}

}  // namespace tilefuzz::described
