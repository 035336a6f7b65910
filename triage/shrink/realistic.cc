#include "triage/shrink/realistic.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "core/hash.h"
#include "features/conditions.h"
#include "generators/edits/bring_up.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/edit.h"
#include "ops/spec/read_case.h"
#include "properties/harm.h"

namespace tilefuzz {
namespace {

constexpr const char* kNetworkCalls[] = {
#include "network_calls.inc"
};
// Of a call that needs values. A simulator would take minutes over a larger one.
constexpr int64_t kMostRealisticEffort = int64_t{1} << 18;

// In an order that mixes the networks, since a budget reaches only the first few.
std::vector<Case> NetworkCallsOf(const std::string& op) {
  std::vector<std::string> lines = absl::StrSplit(std::string(kNetworkCalls[0]), '\n');
  std::erase_if(lines, [key = Cat(R"("op":")", op, '"')](const std::string& line) {
    return line.find(key) == std::string::npos;
  });
  std::ranges::sort(lines, {}, [](const std::string& line) { return StableHash(line); });
  std::vector<Case> calls;
  calls.reserve(lines.size());
  for (const std::string& line : lines) calls.push_back(ParseCase(line).value());
  return calls;
}

MemoryConfig PlacedLike(const MemoryConfig& model, const TensorSpec& spec, const Chip& chip) {
  if (!model.sharded() || model.open_shards() || model.strategy == Strategy::kNd) return model;
  return EvenShards(spec, model.strategy, chip);
}

Case FormattedLike(const Case& minimal, Case call, const Chip& chip) {
  const Step& model = minimal.steps[0];
  call.chip = minimal.chip;
  call.stale_memory = minimal.stale_memory;
  Edit edit;
  for (size_t i = 0; i < std::min(model.inputs.size(), call.steps[0].inputs.size()); ++i) {
    const Input* from = minimal.FindTensor(model.inputs[i]);
    const Input* to = call.FindTensor(call.steps[0].inputs[i]);
    if (from == nullptr || to == nullptr) continue;
    const size_t t = to - call.tensors.data();
    const auto& [shape, dtype, layout, memory] = from->spec;
    edit = edit + Edit{SetField{{Part::kDType, t}, dtype}, SetField{{Part::kLayout, t}, layout},
                       SetField{{Part::kPadding, t}, from->padding},
                       SetField{{Part::kMemory, t},
                                PlacedLike(memory, {to->spec.shape, dtype, layout}, chip)}};
  }
  for (const CaseField& field : FieldsOf(minimal, Part::kArgument)) {
    if (field.argument->kind == ArgKind::kWord && model.args.Has(field.argument->name) &&
        !model.args.HasConfig())
      edit.push_back(SetField{field, GetValue(minimal, field)});
  }
  if (model.dtype) edit.push_back(SetField{{Part::kOutputDType, 0}, *model.dtype});
  call = Apply(call, edit);
  const absl::StatusOr<Inferred> inferred = Trace(call)[0].inferred;
  if (!model.memory || !inferred.ok() || inferred->output.shape.elements() == 0) return call;
  return Apply(call, {SetField{{Part::kOutputMemory, 0},
                               PlacedLike(*model.memory, inferred->output, chip)}});
}

}  // namespace

std::optional<Failure> RealisticFailure(const Failure& minimal, const std::string& rule,
                                        const TriageContext& context, int budget) {
  const Chip& chip = *context.options.chip;
  if (minimal.c.steps.size() > 1 ||
      HarmOf(minimal.c, chip, minimal.verdict) == Harm::kOnInvalidOrEmptyInput)
    return std::nullopt;
  const Expression* condition = rule.empty() ? nullptr : FindCondition(rule);
  const Property broken = *minimal.verdict.property;
  const bool needs_values = IsBrokenByKernel(broken) || broken == Property::kRoundTrip;
  // All wrong values read alike, so only a rule can tell that a call fails of the same bug.
  if (needs_values && condition == nullptr) return std::nullopt;
  for (Case& call : NetworkCallsOf(FailingOp(minimal))) {
    if (HasEmptyTensor(call)) continue;
    Case c = FormattedLike(minimal.c, std::move(call), chip);
    c.shapes_only = !needs_values;
    const bool is_affordable = !needs_values && context.target.info().takes_large_shapes;
    if (!Validity(c, chip).ok() || (!is_affordable && EffortOf(c) > kMostRealisticEffort) ||
        (condition != nullptr && !HoldsAtEnd(*condition, c)))
      continue;
    if (budget-- <= 0 || context.stop()) break;
    c.source = "the sizes of a call in a real network, from tenstorrent/pytorch2.0_ttnn";
    Verdict verdict = Check(c, context.target, context.options);
    if (Signature(verdict) == Signature(minimal.verdict))
      return Failure{std::move(c), std::move(verdict)};
  }
  return std::nullopt;
}

}  // namespace tilefuzz
