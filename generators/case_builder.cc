#include "generators/case_builder.h"

#include <algorithm>

#include "core/case/limits.h"
#include "core/tensor/tile.h"
#include "features/configs.h"
#include "features/tensor_features.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/related.h"
#include "generators/tensors/draw_tensor.h"
#include "ops/spec/draw_shapes.h"

namespace tilefuzz {
namespace {

constexpr int64_t kFreePaddedElements = 48 * kTileElements;

// Grows one dim until the shape has about that many elements.
void Stretch(Draw& draw, Shape& shape, int64_t elements) {
  if (shape.rank() == 0 || shape.elements() == 0) return;
  int64_t& dim = shape[draw.Between(0, shape.rank() - 1)];
  dim = std::clamp(elements / (shape.elements() / dim), dim, kMaxDim);
}

}  // namespace

const described::Config* CallExtras::DrawConfigOf(Draw& draw, const OpSpec& op) const {
  const auto is_taken = [&](const auto& x) {
    return x->shipped() ? x->IsAmong(shipped_configs) : configs;
  };
  if (std::ranges::none_of(op.configs, is_taken)) return nullptr;
  const std::vector<const described::Config*> choices = ConfigsToDraw(op);
  const described::Config* config = draw.OneOf(choices);
  return is_taken(config) && draw.Percent(config->text.percent) ? config : nullptr;
}

TensorSpec CaseBuilder::DrawInput(const OpSpec& op, const Call& call, size_t input,
                                  const Shape& shape) {
  const InputSpec& role = op.input(input);
  const std::string prefix = InputPrefix(input);
  const TensorSpec* previous = nullptr;
  for (size_t i = 0; i < input; ++i) previous = call.Has(i) ? &call.input(i) : previous;

  TensorSpec spec = {shape};
  spec.dtype = DrawDType(draw_, prefix, role.dtypes,
                         previous != nullptr ? std::optional(previous->dtype) : std::nullopt);
  spec.layout = DrawLayout(draw_, prefix, spec.dtype);
  const Buffer buffer = draw_.Feature(Cat(prefix, "buffer"), [&] {
    if (role.may_be_on_host && draw_.Percent(role.is_parameter ? 80 : 15)) return Buffer::kHost;
    return draw_.Percent(50) ? Buffer::kDram : Buffer::kL1;
  });
  if (buffer == Buffer::kHost) {
    if (role.is_parameter && !IsBlockFloat(spec.dtype) && draw_.Percent(85))
      spec.layout = Layout::kRowMajor;
    spec.memory.buffer = buffer;
    return spec;
  }
  // Operands that are placed alike take the paths on which each core works on its own shards.
  if (previous != nullptr && !previous->memory.on_host() && draw_.Percent(50)) {
    TensorSpec alike = {shape, spec.dtype, previous->layout, previous->memory};
    if (ResolvePlacement(alike, chip_).ok()) return alike;
    alike.memory = FitShards(alike, Shards::kRefit);
    if (ResolvePlacement(alike, chip_).ok()) return alike;
  }
  spec.memory = DrawMemory(draw_, prefix, spec, chip_);
  return spec;
}

bool CaseBuilder::Complete(const OpSpec& op, Call& call) {
  if (op.draw && !op.draw(draw_, call, scale_.budget)) return false;
  while (!call.inputs.back()) call.inputs.pop_back();
  for (size_t i = 1; i < call.inputs.size(); ++i) {
    if (!call.Has(i)) continue;
    if (!Affordable(call.input(i))) return false;
    call.inputs[i] = DrawInput(op, call, i, call.shape(i));
  }
  FillFixedDefaults(op, call.args);
  return true;
}

void CaseBuilder::DrawRequest(const OpSpec& op, Call& call) {
  const absl::StatusOr<Inferred> inferred =
      Infer(op, MakeCall(op, {.args = call.args}, call.inputs));
  if (!inferred.ok() || !Affordable(inferred->output)) return;
  if (std::ranges::any_of(op.outputs, [](const OutputRole& x) { return x.overwrites.has_value(); }))
    return;
  TensorSpec output = inferred->output;
  const bool asks_dtype =
      !IsInteger(output.dtype) && (draw_.Pinned("out.dtype") || draw_.Percent(8));
  if (op.needs_dtype || asks_dtype) {
    const DType dtype =
        DrawDType(draw_, "out.", op.needs_dtype ? DTypes::kAny : DTypes::kFloats, std::nullopt);
    call.dtype = output.dtype = output.tiled() ? dtype : RowMajorDType(dtype);
  }
  const bool is_sharded = call.input(0).memory.sharded();
  if (extras_.open_shards && !op.needs_memory && !output.memory.on_host() &&
      draw_.Feature("open_shards", [&] { return draw_.Percent(is_sharded ? 12 : 2); })) {
    call.memory = {Buffer::kL1, draw_.Feature("out.strategy", [&] {
                     return draw_.Among({Strategy::kHeight, Strategy::kWidth, Strategy::kBlock});
                   })};
    return;
  }
  const bool pinned = draw_.Pinned("out.buffer") || draw_.Pinned("out.strategy");
  if (!op.needs_memory && !pinned && (output.memory.on_host() || !draw_.Percent(22))) return;
  if (op.needs_memory && op.input(0).may_be_on_host && draw_.Percent(10)) {
    call.memory = {.buffer = Buffer::kHost};
    return;
  }
  output.memory = call.input(0).memory;
  const bool like_input = !output.memory.on_host() && !op.needs_memory && draw_.Percent(20) &&
                          ResolvePlacement(output, chip_).ok();
  call.memory = like_input ? output.memory : DrawMemory(draw_, "out.", output, chip_);
}

void CaseBuilder::DrawExtras() {
  Step& step = case_.steps.back();
  const auto& [op, call, inferred] = traced_.back();
  const bool is_open = step.memory && step.memory->open_shards();
  if (extras_.preallocated_outputs && !op->into.empty() && !is_open &&
      draw_.Feature("preallocated", [&] { return draw_.Percent(12); })) {
    step.preallocated =
        IsInteger(inferred->output.dtype) ? 101 : draw_.Among({1000.0, -1000.0, 0.0});
  }
  if (op->configs.empty()) return;
  for (const std::string_view keyword : ConfigKeywordsOf(*op)) {
    const described::Config* config = extras_.DrawConfigOf(draw_, *op);
    if (config != nullptr && config->text.keyword == keyword && draw_.Percent(60))
      AddConfig(*config);
  }
}

bool CaseBuilder::AddConfig(const described::Config& config) {
  Step& step = case_.steps.back();
  TracedStep& traced = traced_.back();
  if (!DrawConfig(draw_, config, {case_, case_.steps.size() - 1, traced}, step.args)) return false;
  traced.call = MakeCall(*traced.op, step, traced.call.inputs);
  return true;
}

bool CaseBuilder::Affordable(const TensorSpec& spec) const {
  if (!CheckShapeLimits(spec.shape).ok() || spec.shape.elements() > scale_.ceiling) return false;
  return scale_.huge || PaddedShapeOf({spec.shape}).elements() <=
                            kPaddedPerElement * scale_.ceiling + kFreePaddedElements;
}

bool CaseBuilder::Append(const OpSpec& op, const Call& drawn, const std::string& first) {
  Step step = {
      .op = std::string(op.name), .args = drawn.args, .memory = drawn.memory, .dtype = drawn.dtype};
  std::erase_if(step.args.map(), [&](const auto& arg) { return !drawn.args.Has(arg.first); });
  Call call = MakeCall(op, step, drawn.inputs);
  absl::StatusOr<Inferred> inferred = Infer(op, call);
  const auto is_affordable = [&](const Inferred& x) { return Affordable(x.output); };
  if (!inferred.ok() || !is_affordable(*inferred) ||
      !std::ranges::all_of(inferred->later, is_affordable) || !CheckHostInputs(op, call).ok() ||
      !CheckOutputPlacements(*inferred, chip_).ok() ||
      (!scale_.huge && inferred->work > kWorkPerElement * scale_.ceiling)) {
    return false;
  }
  for (size_t i = first.empty() ? 0 : 1; i < call.inputs.size(); ++i) {
    if (call.Has(i) &&
        (!Affordable(call.input(i)) || !ResolvePlacement(call.input(i), chip_).ok())) {
      return false;
    }
  }
  const std::vector<Data> spiked = DrawSpikedData(draw_, op, call, scale_.coarse_sums);
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.Has(i) || (i == 0 && !first.empty())) {
      step.inputs.push_back(call.Has(i) ? first : "");
      continue;
    }
    Input tensor = {UnusedName(case_), call.input(i)};
    const DType dtype = tensor.spec.dtype;
    tensor.data = !spiked.empty() ? spiked[i]
                                  : DrawData(draw_, dtype, op.input(i), DefaultData(op, call, i),
                                             scale_.special_values);
    if (PaddedShapeOf(tensor.spec).elements() > tensor.spec.shape.elements()) {
      tensor.padding = DrawPadding(draw_, dtype, scale_.special_values);
    }
    step.inputs.push_back(tensor.name);
    case_.tensors.push_back(std::move(tensor));
  }
  case_.steps.push_back(std::move(step));
  NameOutputs(case_, case_.steps.size() - 1);
  traced_.push_back({&op, std::move(call), std::move(inferred)});
  return true;
}

bool CaseBuilder::AddCall(const OpSpec& op) {
  Shape shape =
      op.draw_shape ? op.draw_shape(draw_, scale_.budget) : DrawShape(draw_, scale_.budget);
  if (scale_.huge && !op.draw_shape && draw_.Percent(60)) Stretch(draw_, shape, scale_.budget);
  if (!Affordable({shape})) return false;
  Call call;
  call.inputs.emplace_back(DrawInput(op, call, 0, shape));
  if (!Complete(op, call)) return false;
  DrawRequest(op, call);
  if (!Append(op, call)) return false;
  DrawExtras();
  return true;
}

bool CaseBuilder::AddChainedCall(const OpSpec& op) {
  const Inferred& last = *traced_.back().inferred;
  const size_t source = draw_.Between(0, std::ssize(last.later));
  Call call = {.inputs = {last.at(source).output}};
  const DType dtype = call.input(0).dtype;
  if (!DTypeFits(op.input(0).dtypes, dtype, dtype) || !Complete(op, call)) return false;
  DrawRequest(op, call);
  const bool requires_default_data = op.input(0).requires_default_data;
  const auto only_moves = [](const TracedStep& step) {
    return step.op->built_in && step.op->exact && !step.op->input(0).requires_default_data;
  };
  if (requires_default_data && !std::ranges::all_of(traced_, only_moves)) return false;
  const size_t sources = case_.tensors.size();
  if (!Append(op, call, std::string(case_.steps.back().OutputAt(source)))) return false;
  DrawExtras();
  // Indices that earlier steps only move about can be put in range at their source.
  for (size_t i = 0; i < sources && requires_default_data; ++i) {
    case_.tensors[i].data = DefaultData(op, traced_.back().call, 0);
  }
  return true;
}

bool CaseBuilder::AddRelatedCall() {
  const Edit edit = DrawRelatedCall(draw_, case_, chip_, scale_.budget);
  const auto is_valid = [&](const Case& c) { return Validity(c, chip_).ok(); };
  const std::vector<Case> cases = ApplyWithEachRepair(case_, edit);
  const auto related = std::ranges::find_if(cases, is_valid);
  if (related == cases.end() || !Append(*traced_.back().op, Trace(*related).back().call))
    return false;
  if (draw_.Percent(50)) {
    std::swap(case_.steps.back(), case_.steps.end()[-2]);
    std::swap(traced_.back(), traced_.end()[-2]);
  }
  return true;
}

}  // namespace tilefuzz
