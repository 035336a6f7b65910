#include "generators/edits/case_checks.h"

#include <algorithm>

#include "ops/spec/call.h"

namespace tilefuzz {

absl::Status Validity(const Case& c, const Chip& chip) {
  for (const Input& tensor : c.tensors)
    RETURN_IF_ERROR(ResolvePlacement(tensor.spec, chip).status());
  for (const TracedStep& step : Trace(c)) {
    RETURN_IF_ERROR(step.inferred.status());
    RETURN_IF_ERROR(CheckHostInputs(*step.op, step.call));
    RETURN_IF_ERROR(CheckOutputPlacements(*step.inferred, chip));
  }
  return absl::OkStatus();
}

bool HasEmptyTensor(const Case& c) {
  const auto is_empty = [](const Input& x) { return x.spec.shape.elements() == 0; };
  if (std::ranges::any_of(c.tensors, is_empty)) return true;
  const absl::StatusOr<Inferred> last = Trace(c).back().inferred;
  return last.ok() && last->output.shape.elements() == 0;
}

bool HaveSameCalls(const Case& a, const Case& b) {
  const auto is_same = [](const TracedStep& x, const TracedStep& y) {
    return x.op == y.op && x.call.inputs == y.call.inputs &&
           x.call.args.map() == y.call.args.map() && x.call.memory == y.call.memory &&
           x.call.dtype == y.call.dtype;
  };
  return std::ranges::equal(Trace(a), Trace(b), is_same);
}

int64_t EffortOf(const Case& c) {
  int64_t effort = 0;
  const auto add = [&](const Shape& shape) {
    effort =
        std::max({effort, shape.elements(), PaddedShapeOf({shape}).elements() / kPaddedPerElement});
  };
  for (const Input& tensor : c.tensors) add(tensor.spec.shape);
  for (const TracedStep& step : Trace(c)) {
    if (!step.inferred.ok()) break;
    for (size_t i = 0; i < step.inferred->count(); ++i) add(step.inferred->at(i).output.shape);
    effort = std::max(effort, step.inferred->work / kWorkPerElement);
  }
  return effort;
}

void NameOutputs(Case& c, size_t step) {
  const size_t later = FindOp(c.steps[step].op)->outputs.size() - 1;
  if (c.steps[step].output.empty()) c.steps[step].output = UnusedName(c);
  std::vector<std::string>& names = c.steps[step].later_outputs;
  while (names.size() < later) names.push_back(UnusedName(c));
  for (; names.size() > later; names.pop_back()) {
    for (Step& reader : c.steps)
      std::ranges::replace(reader.inputs, names.back(), c.steps[step].output);
  }
}

std::string UnusedName(const Case& c, int skipped) {
  for (int n = 0;; ++n) {
    std::string name = n < 26 ? std::string(1, static_cast<char>('a' + n)) : Cat("t", n);
    if (!c.Defines(name) && skipped-- == 0) return name;
  }
}

}  // namespace tilefuzz
