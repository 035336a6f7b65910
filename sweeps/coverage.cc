#include "sweeps/coverage.h"

#include "ops/call.h"

namespace tilefuzz {
namespace {

template <NamedEnum E>
uint32_t Bit(E value) {
  return 1U << static_cast<int>(value);
}

template <NamedEnum E>
void AddGaps(std::vector<std::string>& gaps, std::string_view op, std::string_view feature,
             uint32_t seen) {
  for (const std::string_view name : EnumNames(E())) {
    if ((seen & Bit(*FromName<E>(name))) == 0) gaps.push_back(Cat(op, ": ", feature, " ", name));
  }
}

}  // namespace

void Coverage::AddPassed(const Case& c) {
  for (const Step& step : c.steps) {
    const Input* input = c.FindTensor(step.inputs[0]);
    if (input == nullptr || input->spec.shape.elements() == 0) continue;
    const TensorSpec& spec = input->spec;
    Seen& seen = seen_[step.op];
    seen.layouts |= Bit(spec.layout);
    seen.strategies |= Bit(spec.memory.strategy);
    seen.orientations |= spec.memory.sharded() ? Bit(spec.memory.orientation) : 0;
    seen.dtypes |= Bit(spec.dtype);
  }
}

std::vector<std::string> Coverage::Gaps(const std::vector<std::string>& ops) const {
  std::vector<std::string> gaps;
  for (const std::string& op : ops) {
    Seen seen = seen_.contains(op) ? seen_.at(op) : Seen();
    for (const DType dtype : kAllDTypes) {
      if (!DTypeFits(FindOp(op)->input(0).dtypes, dtype, dtype)) seen.dtypes |= Bit(dtype);
    }
    AddGaps<Layout>(gaps, op, "layout", seen.layouts);
    AddGaps<Strategy>(gaps, op, "strategy", seen.strategies);
    AddGaps<Orientation>(gaps, op, "orientation", seen.orientations);
    AddGaps<DType>(gaps, op, "dtype", seen.dtypes);
  }
  return gaps;
}

}  // namespace tilefuzz
