// The harness for descriptions of ops and configs. It adds none to the list of ops, which never
// forgets one.
#include <nlohmann/json.hpp>

#include "core/case/limits.h"
#include "features/conditions.h"
#include "fuzz/harness.h"
#include "ops/bindings/bindings.h"
#include "ops/described/bounds.h"
#include "ops/described/calls.h"
#include "ops/described/ranges.h"
#include "ops/described/read_description.h"
#include "ops/described/to_spec.h"

namespace tilefuzz::fuzz {
namespace {

constexpr int kCallsToDraw = 6;
constexpr int64_t kElementsToDraw = 200;

// Gives zeros of the right shapes.
absl::StatusOr<std::vector<described::OutputValues>> Zeros(const described::Op& op,
                                                           const Call& call, size_t variants) {
  ASSIGN_OR_RETURN(Output first, InferCall(op, call));
  first.later.insert(first.later.begin(), {first.shape});
  described::OutputValues outputs;
  for (const Output& output : first.later)
    outputs.push_back({output.shape, HostValues(output.shape.elements(), 0.0)});
  return std::vector(variants, outputs);
}

void BuildBounds(const OpSpec& op, const Call& call, const Inferred& inferred) {
  int64_t most = 0;
  for (const auto& input : call.inputs) most = std::max(most, input ? input->shape.elements() : 0);
  for (size_t i = 0; i < inferred.count(); ++i)
    most = std::max(most, inferred.at(i).output.shape.elements());
  if (most > 100 * kElementsToDraw) return;
  const std::vector<double> ones(most, 1);
  const Precision precision;
  ReferenceInputs inputs = {call, {}, precision, inferred.output.shape};
  for (const auto& input : call.inputs)
    inputs.values.push_back(std::span(ones).first(input ? input->shape.elements() : 0));
  described::ExpectedOutputs(*op.description, inputs).IgnoreError();
}

void UseCall(const OpSpec& op, Call call, Draw& draw) {
  python::Lines names(call.inputs.size(), "x");
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.Has(i)) continue;
    if (!CheckShapeLimits(call.shape(i)).ok()) return;
    if (op.input(i).dtypes == DTypes::kIndices) call.inputs[i]->dtype = DType::kUint32;
    DefaultData(op, call, i);
  }
  python::TtnnCall(op, call, names, "").IgnoreError();
  if (const absl::StatusOr<Inferred> inferred = Infer(op, call); inferred.ok()) {
    Call repaired = call;
    op.repair(repaired);
    Require(Infer(op, repaired).ok(), "repairing a valid call leaves it valid");
    if (op.sums) op.sums(call);
    op.simplify(call);
    BuildBounds(op, call, *inferred);
  }
  call.shape(0).dims() = call.shape(0).dims().Slice(static_cast<int>(draw.Between(0, 1)));
  if (call.shape(0).rank() > 0) call.shape(0)[-1] = draw.Between(0, 70);
  op.repair(call);
  Infer(op, call).IgnoreError();
}

bool UseOp(const described::OpDescription& text) {
  absl::StatusOr<described::Op> parsed = described::ParseOp(text);
  if (!parsed.ok()) return false;
  const auto description = std::make_shared<described::Op>(*std::move(parsed));
  const auto zeros = [op = description.get()](const Call& call, auto inputs, described::Floats) {
    return Zeros(*op, call, inputs.size());
  };
  description->code = {.evaluate = zeros, .reference_source = "", .call_source = ""};
  const OpSpec op = described::ToSpec(description);
  for (int index = 0; index < kCallsToDraw; ++index) {
    Draw draw(1, index, 0);
    Call call;
    call.AddInput(op.draw_shape(draw, kElementsToDraw));
    if (CheckShapeLimits(call.shape(0)).ok() && op.draw(draw, call, kElementsToDraw))
      UseCall(op, call, draw);
  }
  return true;
}

bool UseConfig(const described::ConfigDescription& text) {
  const auto variables = described::Variables::Parse(text.variables, FeaturesAsVariables());
  if (!variables.ok()) return false;
  const Case& c = SampleCases()[text.variables.size() % SampleCases().size()];
  const std::vector<TracedStep> traced = Trace(c);
  const StepView step = {c, 0, traced[0]};
  const FeatureValues features(step);
  described::Assignment fields(**variables, &features);
  Draw draw(1, 0, 0);
  for (const size_t field : (*variables)->order()) {
    if (!DrawInRange(draw, fields, field, "", kElementsToDraw)) break;
    Require(CheckRange(fields, field), "a field is drawn inside its range");
  }
  return true;
}

}  // namespace

bool FuzzDescription(std::string_view text) {
  return ReadJson(text,
                  [](const Field& root) {
                    return root.Has("keyword") ? UseConfig(described::ReadConfigDescription(root))
                                               : UseOp(described::ReadOpDescription(root));
                  })
      .value_or(false);
}

Seeds DescriptionSeeds() { return ReadSeeds({"fuzz/seeds/description"}); }

}  // namespace tilefuzz::fuzz
