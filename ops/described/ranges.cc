#include "ops/described/ranges.h"

#include <algorithm>
#include <cmath>

#include "core/case/limits.h"
#include "core/tensor/number_format.h"

namespace tilefuzz::described {
namespace {

using Role = VariableDescription::Role;

constexpr Ends kNoValue = {1, 0};

// The whole numbers of a range.
class WholeValues {
 public:
  WholeValues(const Assignment& values, size_t index) : ends_(EndsOf(values, index)) {
    const ParsedVariable& variable = values.variables()[index];
    if (variable.multiple_of) step_ = values.Whole(*variable.multiple_of).value_or(0);
    if (step_ < 1) {
      ends_ = kNoValue;
      return;
    }
    ends_ = {-RoundedDown(-ends_.low), RoundedDown(ends_.high)};
    if (!variable.divides) return;
    divisors_ = DivisorsOf(values.Whole(*variable.divides).value_or(0), ends_.high);
    std::erase_if(divisors_, [&](int64_t x) { return x < ends_.low || x % step_ != 0; });
    ends_ = divisors_.empty() ? kNoValue : Ends{divisors_.front(), divisors_.back()};
  }

  bool empty() const { return ends_.low > ends_.high; }

  // Downwards, so that a case which is made smaller does not grow again.
  int64_t Nearest(int64_t value) const {
    value = std::clamp(value, ends_.low, ends_.high);
    return divisors_.empty() ? RoundedDown(value) : std::ranges::upper_bound(divisors_, value)[-1];
  }

  int64_t DrawSize(Draw& draw, const std::string& feature, int64_t limit) const {
    if (!divisors_.empty()) return draw.OneOf(divisors_);
    if (ends_.low == 0 && draw.Percent(2)) return 0;
    const int64_t size =
        draw.Size(feature, std::clamp<int64_t>(limit, 1, std::max<int64_t>(ends_.high, 1)));
    return Nearest(RoundUp(size < ends_.low ? ends_.low + size - 1 : size, step_));
  }

  int64_t DrawArgument(Draw& draw, const std::string& feature) const {
    if (!divisors_.empty()) return draw.OneOf(divisors_);
    const auto [low, high] = ends_;
    if (draw.Percent(25)) return draw.Among({low, high});
    if (high < 1 || draw.Percent(30)) return Nearest(draw.Between(low, high));
    const int64_t size = draw.Size(feature, high);
    return Nearest(size < low ? low + size - 1 : low < 0 && draw.Percent(40) ? -size : size);
  }

 private:
  int64_t RoundedDown(int64_t value) const { return value - (value % step_ + step_) % step_; }

  Ends ends_;
  int64_t step_ = 1;
  std::vector<int64_t> divisors_;
};

std::optional<std::pair<double, double>> RealEnds(const Assignment& values, size_t index) {
  const ParsedVariable& variable = values.variables()[index];
  const std::optional<double> low = values.Number(variable.low.value());
  const std::optional<double> high = values.Number(variable.high.value());
  return low && high && *low <= *high ? std::optional(std::pair(*low, *high)) : std::nullopt;
}

// Nearly always a bfloat16, so that it does not matter in which dtype a target takes it.
double DrawReal(Draw& draw, double low, double high) {
  const double share = static_cast<double>(draw.Between(-64, 1024 + 64)) / 1024;
  const double any = std::clamp(low * (1 - share) + high * share, low, high);
  const double aim = draw.Percent(20) ? std::round(any) : any;
  for (const double nudge : {0.0, 0x1p-7, -0x1p-7}) {
    const double value = RoundTo(DType::kBfloat16, aim * (1 + nudge));
    if (low <= value && value <= high) return value;
  }
  return any;
}

std::string DescribeRange(const Range& range) {
  if (range.kind == Range::Kind::kChoice) {
    std::vector<std::string> choices;
    choices.reserve(range.choices.size());
    for (const ArgValue& choice : range.choices) choices.push_back(tilefuzz::ToString(choice));
    return Cat("one of ", Join(choices));
  }
  std::vector<std::string> limits;
  if (!range.low.empty()) limits.push_back("at least " + range.low);
  if (!range.high.empty()) limits.push_back("at most " + range.high);
  if (!range.multiple_of.empty()) limits.push_back("a multiple of " + range.multiple_of);
  if (!range.divides.empty()) limits.push_back("a divisor of " + range.divides);
  return Join(limits, " and ");
}

// Absent if the range is empty.
std::optional<ArgValue> NearestInRange(const Assignment& values, size_t index) {
  const ParsedVariable& variable = values.variables()[index];
  const ArgValue& value = values[index];
  if (variable.role == Role::kAxis) return values.Has(index) ? value : ArgValue(int64_t{-1});
  if (variable.role == Role::kDims) {
    const auto [low, high] = EndsOf(values, index);
    if (low > high) return std::nullopt;
    const Dims dims = values.Has(index) ? std::get<Dims>(value) : Dims();
    return dims.Slice(std::max(dims.size() - static_cast<int>(high), 0))
        .Lifted(static_cast<int>(low));
  }
  const std::vector<ArgValue>& choices = variable.range.choices;
  if (!choices.empty()) return std::ranges::count(choices, value) > 0 ? value : choices[0];
  if (variable.range.kind == Range::Kind::kReal) {
    const auto ends = RealEnds(values, index);
    if (!ends) return std::nullopt;
    const bool is_number = values.Has(index) && !std::isnan(std::get<double>(value));
    return std::clamp(is_number ? std::get<double>(value) : 1.0, ends->first, ends->second);
  }
  const WholeValues whole(values, index);
  if (whole.empty()) return std::nullopt;
  return whole.Nearest(values.Has(index) ? std::get<int64_t>(value) : 1);
}

}  // namespace

std::vector<int64_t> DivisorsOf(int64_t number, int64_t highest) {
  std::vector<int64_t> divisors;
  for (int64_t small = 1; small <= highest && small * small <= number; ++small) {
    if (number % small != 0) continue;
    divisors.push_back(small);
    const int64_t large = number / small;
    if (large != small && large <= highest) divisors.push_back(large);
  }
  std::ranges::sort(divisors);
  return divisors;
}

Ends EndsOf(const Assignment& values, size_t index) {
  const ParsedVariable& variable = values.variables()[index];
  const Ends widest = {variable.is_argument() ? -kMaxDim : 0,
                       variable.role == Role::kDims ? kMaxRank : kMaxDim};
  const std::optional<int64_t> low = variable.low ? values.Whole(*variable.low) : widest.low;
  const std::optional<int64_t> high = variable.high ? values.Whole(*variable.high) : widest.high;
  return low && high ? Ends{std::max(*low, widest.low), std::min(*high, widest.high)} : kNoValue;
}

absl::Status CheckRange(const Assignment& values, size_t index) {
  const ParsedVariable& variable = values.variables()[index];
  if (NearestInRange(values, index) == values[index]) return absl::OkStatus();
  if (variable.role != Role::kDims) {
    return Invalid(variable.name, " is ", tilefuzz::ToString(values[index]), ", and must be ",
                   DescribeRange(variable.range));
  }
  return Invalid("*", variable.name, " is ", std::get<Dims>(values[index]).size(),
                 " dims, and must be ", DescribeRange(variable.range));
}

bool MoveIntoRange(Assignment& values, size_t index) {
  std::optional<ArgValue> nearest = NearestInRange(values, index);
  if (!nearest) return false;
  values[index] = *std::move(nearest);
  return true;
}

bool DrawInRange(Draw& draw, Assignment& values, size_t index, const std::string& feature,
                 int64_t limit) {
  if (!NearestInRange(values, index)) return false;
  const ParsedVariable& variable = values.variables()[index];
  const auto draw_value = [&]() -> ArgValue {
    if (!variable.range.choices.empty()) return draw.OneOf(variable.range.choices);
    if (variable.range.kind == Range::Kind::kReal) {
      const auto [low, high] = RealEnds(values, index).value();
      return DrawReal(draw, low, high);
    }
    const WholeValues whole(values, index);
    return variable.is_argument() ? whole.DrawArgument(draw, feature)
                                  : whole.DrawSize(draw, feature, limit);
  };
  ArgValue& value = values[index];
  draw.Feature(feature, [&] {
    value = draw_value();
    return values.Value(values.variables().NameOf(index)).value();
  });
  return true;
}

}  // namespace tilefuzz::described
