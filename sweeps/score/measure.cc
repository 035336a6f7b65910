#include "sweeps/score/measure.h"

#include <algorithm>
#include <cmath>

#include "core/tensor/number_format.h"
#include "properties/check.h"
#include "properties/compare/compare.h"
#include "properties/compare/expectation.h"

namespace tilefuzz {
namespace {

constexpr std::array<int64_t, 5> kLengths = {32, 256, 1024, 4096, 16384};
// A sweep of this many elements takes four calls to meet every bfloat16.
constexpr int64_t kSweptElements = 1 << 14;
constexpr int kSweeps = 4;
// Of the calls that are drawn, a target refuses some and a simulator cannot run others.
constexpr int kDrawsPerCall = 4;

// Simple calls, whose errors are those of the arithmetic and not of a bug in placement or padding.
std::string ConditionOf(const CallKind& kind, const std::optional<Expression>& where) {
  std::vector<std::string> clauses = {Cat("dtype == ", kind.dtype),
                                      "(!block_float || w % 16 == 0)"};
  if (!kind.op->needs_dtype) clauses.emplace_back("!has(out.dtype)");
  if (!kind.op->needs_memory) {
    clauses.emplace_back("!uses_l1 && sharded_inputs == 0 && !has(out.buffer)");
    clauses.emplace_back(kind.op->built_in
                             ? "(!has(in1.dtype) || in1.dtype == dtype)"
                             : "(!has(in1.dtype) || in1.dtype == dtype || in1.integer)");
  }
  if (kind.length == 0) {
    clauses.push_back(Cat("elements >= ", kind.op->exact ? kSweptElements / 16 : kSweptElements));
  } else {
    clauses.push_back(Cat("sum_length > ", kind.length / 2, " && sum_length <= ", kind.length));
  }
  // A simulator takes minutes for a tensor or an image that is mostly padding.
  clauses.push_back(Cat("tiled_bytes <= ", 256 * (kind.length + 2048)));
  clauses.emplace_back("(!has(args.dilation) || args.dilation == 1)");
  clauses.emplace_back("(!has(args.padding) || !has(args.stride) || args.padding == 0)");
  if (where) clauses.push_back(Cat("(", where->text(), ")"));
  return Join(clauses, " && ");
}

// Consecutive bfloat16s, each with low bits for float32 to keep. Those that are special become 1.
Data Sweep(int64_t elements, int part, int input) {
  Data data = {.kind = DataKind::kValues};
  for (int64_t i = 0; i < elements; ++i) {
    // The inputs of an op are near each other, so that neither is lost beside the other.
    const auto high = static_cast<uint32_t>(part * kSweptElements + i + input * (i * 37 % 509));
    const double value = std::bit_cast<float>(high << 16 | (high * 0x9e3779b1U) >> 17);
    data.values.push_back(IsSpecial(value) || IsSpecial(value * 2) ? 1 : value);
  }
  return data;
}

// Only the data differ, so a target that compiles kernels does so once for all of them.
std::vector<Case> OnEachKindOfData(const Case& drawn) {
  const TracedStep step = Trace(drawn).front();
  const OpSpec& op = *step.op;
  std::vector<Case> cases;
  const auto add = [&](const auto& data_of) {
    Case& c = cases.emplace_back(drawn);
    for (size_t i = 0; i < step.call.inputs.size(); ++i) {
      Input* tensor = c.FindTensor(c.steps[0].inputs[i]);
      if (tensor == nullptr) continue;
      tensor->padding = 0;
      if (op.input(i).requires_default_data) continue;
      tensor->data = data_of(i);
      tensor->data.seed = static_cast<int64_t>(cases.size() * 8 + i);
    }
  };
  add([&](size_t i) { return DefaultData(op, step.call, i); });
  // Terms of one sign, and above all equal ones, are the worst for an accumulator.
  for (const Data& data : {Data{.kind = DataKind::kNormal}, UniformData(0.5, 2), WholeData(-4, 5),
                           UniformData(-9, -1), UniformData(-100, 100), ConstantData(1.046875),
                           ConstantData(1.4921875), Data{.kind = DataKind::kIndex}}) {
    add([&](size_t /*i*/) { return data; });
  }
  if (op.sums) add([&](size_t i) { return op.sums(step.call).spiked[i]; });
  for (int part = 0; part < kSweeps && !op.sums; ++part) {
    add([&](size_t i) { return Sweep(step.call.shape(i).elements(), part, static_cast<int>(i)); });
  }
  return cases;
}

double RootMeanSquare(const Expected& exact) {
  double squares = 0;
  for (int64_t i = 0; i < exact.size(); ++i)
    squares += FiniteMagnitude(exact.low(i) * exact.low(i));
  return std::sqrt(squares / static_cast<double>(exact.size()));
}

void AddErrors(const StepValues& values, MeasuredErrors& errors) {
  const auto& [step, inputs, expected, tolerance, actual, output] = values;
  const Comparison comparison = Compare(expected, actual, tolerance);
  errors.elements += expected.size();
  errors.unjudged += comparison.unjudged();
  errors.outside += std::ssize(comparison.wrong);
  const absl::StatusOr<std::vector<Expected>> all_exact = ExactOutputs(*step.traced.op, inputs);
  if (expected.also_accepts || expected.find_wrong || !all_exact.ok()) return;

  const Expected& exact = (*all_exact)[output];
  const double typical = step.traced.op->sums ? RootMeanSquare(exact) : 0;
  const std::vector<Interval> allowed = AllowedValues(expected, actual.shape, tolerance);
  for (int64_t i = 0; i < expected.size(); ++i) {
    const double value = std::isnan(actual.values[i]) ? HUGE_VAL : actual.values[i];
    if (!allowed[i].fits_float32() || !(exact.low(i) <= exact.high(i))) continue;
    const double nearest = std::clamp(value, exact.low(i), exact.high(i));
    const double error = std::abs(value - nearest);
    if (error <= kSmallestNormal) continue;
    const double scale = std::max(std::abs(nearest), typical);
    if (scale > 0 && (typical > 0 || !IsVague(expected, i, allowed[i]))) {
      errors.largest_error = std::max(errors.largest_error, error / scale);
    }
    const double used =
        error / std::abs((value < nearest ? allowed[i].low : allowed[i].high) - nearest);
    if (used <= errors.allowance_used) continue;
    errors.allowance_used = used;
    errors.worst = step.c;
  }
}

// Of calls that the target supports, if the kind has any.
absl::StatusOr<Generator> GeneratorOf(const CallKind& kind, GeneratorSettings settings) {
  ASSIGN_OR_RETURN(settings.where, ParseCondition(ConditionOf(kind, settings.where)));
  settings.ops = {std::string(kind.op->name)};
  settings.extras = {};
  settings.mix = MixesFor(*settings.where).front();
  settings.max_elements = std::max(settings.max_elements, 32 * kind.length);
  absl::StatusOr<Generator> inside = Generator::Make(settings);
  if (inside.ok() || settings.domain.unlimited()) return inside;
  settings.domain = {};
  return Generator::Make(std::move(settings));
}

}  // namespace

std::vector<CallKind> KindsToMeasure(const std::vector<std::string>& ops) {
  std::vector<CallKind> kinds;
  for (const OpSpec& op : AllOps()) {
    if (std::ranges::find(ops, op.name) == ops.end()) continue;
    for (const DType dtype :
         {DType::kBfloat16, DType::kFloat32, DType::kBfloat8B, DType::kBfloat4B}) {
      if (!DTypeFits(op.input(0).dtypes, dtype, dtype)) continue;
      if (!op.sums) kinds.push_back({&op, dtype});
      for (const int64_t length : kLengths) {
        if (op.sums) kinds.push_back({&op, dtype, length});
      }
    }
  }
  return kinds;
}

MeasuredErrors MeasureErrors(const CallKind& kind, GeneratorSettings settings, uint64_t seed,
                             int calls, Target& target) {
  MeasuredErrors errors = {kind};
  const Chip chip = settings.chip;
  CheckOptions options = {
      .chip = &chip, .domain = settings.domain, .properties = {}, .try_from_dram = false};
  const absl::StatusOr<Generator> generator = GeneratorOf(kind, std::move(settings));
  options.properties.Add(Property::kValues);
  options.observe_values = [&](const StepValues& values) { AddErrors(values, errors); };
  for (int index = 0; index < kDrawsPerCall * calls && errors.calls < calls; ++index) {
    const absl::StatusOr<Case> drawn =
        generator.ok() ? generator->Generate(seed, index) : generator.status();
    if (!drawn.ok()) {
      errors.obstacle = "no such call was drawn";
      break;
    }
    const int64_t before = errors.elements;
    for (const Case& c : OnEachKindOfData(*drawn)) {
      const Verdict verdict = Check(c, target, options);
      if (verdict.judged_elements > 0) continue;
      errors.obstacle = Cat(verdict.outcome, ": ", verdict.message);
      break;
    }
    errors.calls += errors.elements > before ? 1 : 0;
  }
  return errors;
}

}  // namespace tilefuzz
