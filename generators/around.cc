#include "generators/around.h"

#include <algorithm>
#include <map>

#include "core/case/limits.h"
#include "core/tensor/tile.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/nearby.h"
#include "generators/tensors/stale_memory.h"

namespace tilefuzz {
namespace {

constexpr int kAttempts = 40'000;
// After this many failed attempts near one call, another call is taken.
constexpr int kAttemptsNearOneCall = 40;
constexpr int kMostHalvings = 40;

// What a case with values may cost, for each element that its largest tensor may have.
constexpr int64_t kPaddedPerElementAround = 8;
constexpr int64_t kFreePaddedElementsAround = 256 * kTileElements;
constexpr int64_t kWorkPerElementAround = 256;

struct Cost {
  int64_t largest_tensor = 0;
  int64_t elements = 0;
  int64_t padded_elements = 0;
  int64_t most_work = 0;

  bool AllowsValues(int64_t max_elements) const {
    const int64_t most_padded = kPaddedPerElementAround * max_elements + kFreePaddedElementsAround;
    return largest_tensor <= max_elements && elements <= kMaxLargestTensorsInCase * max_elements &&
           padded_elements <= std::min(most_padded, kMaxPaddedElementsWithValues) &&
           most_work <= std::min(kWorkPerElementAround * max_elements, kMaxWork);
  }
};

Cost CostOf(const Case& c) {
  Cost cost;
  const auto add = [&](const TensorSpec& spec) {
    cost.largest_tensor = std::max(cost.largest_tensor, spec.shape.elements());
    cost.elements += spec.shape.elements();
    cost.padded_elements += PaddedShapeOf({spec.shape, spec.dtype, spec.layout}).elements();
  };
  for (const Input& tensor : c.tensors) add(tensor.spec);
  for (const TracedStep& step : Trace(c)) {
    if (!step.inferred.ok()) break;
    for (size_t i = 0; i < step.inferred->count(); ++i) add(step.inferred->at(i).output);
    cost.most_work = std::max(cost.most_work, step.inferred->work);
  }
  return cost;
}

// A call that is too large for values can still have them checked at a smaller size.
void ScaleDown(Case& c, int64_t max_elements) {
  for (int i = 0; i < kMostHalvings && !CostOf(c).AllowsValues(max_elements); ++i) {
    c = WithLargestDimHalved(std::move(c));
  }
}

std::string SourceOf(const Case& call, const std::string& changes) {
  return Cat("around ", call.name, call.source.empty() ? "" : Cat(" (", call.source, ")"), ": ",
             changes);
}

}  // namespace

struct Around::Plan {
  const Case* call;
  const Case* start;  // The call, perhaps at another of its named sizes.
  bool scaled_down;
  bool in_domain;
};

absl::StatusOr<Around> Around::Make(GeneratorSettings settings) {
  const size_t given = settings.around.size();
  const auto is_wanted = [&](const Step& step) {
    return settings.ops.empty() || std::ranges::count(settings.ops, step.op) > 0;
  };
  std::erase_if(settings.around,
                [&](const Case& c) { return !std::ranges::all_of(c.steps, is_wanted); });
  if (settings.around.empty()) {
    return Invalid("none of the ", given, " cases to draw around calls only ", Join(settings.ops));
  }
  Around around(std::move(settings));
  const GeneratorSettings& wanted = around.settings_;
  around.AddCalls();
  if (around.calls_.empty()) {
    const Case& first = wanted.around[0];
    return Within(Cat("no case to draw around is valid on ", wanted.chip.name, "; ", first.name),
                  Validity(first, wanted.chip));
  }
  RETURN_IF_ERROR(around.DrawNeighbour(0, 0).status());
  around.PlanSingleChanges();
  return around;
}

void Around::AddCalls() {
  std::map<std::string, size_t> positions;
  for (Case& given : settings_.around) {
    const CallNote note = CallNoteOf(given);
    given.chip = settings_.chip_reference;
    given.expect = {};
    given.notes.clear();
    if (!note.change.empty()) {
      has_named_sizes_ = true;
      if (positions.contains(note.of))
        calls_[positions[note.of]].at_named_sizes.push_back({note.change, note.to, given});
      continue;
    }
    if (Validity(given, settings_.chip).ok()) {
      positions[given.name] = calls_.size();
      calls_.push_back({given});
    }
    if (settings_.where && !HoldsAtEnd(*settings_.where, given)) continue;
    Case& c = planned_.emplace_back(given);
    c.source = SourceOf(c, "unchanged");
    c.shapes_only |= settings_.shapes_only || !CostOf(c).AllowsValues(settings_.max_elements);
    SetCallNote(c, {.of = c.name, .change = std::string(kNoChange)});
  }
}

void Around::PlanSingleChanges() {
  // The calls take turns, so that a short run reaches each of them.
  std::multimap<size_t, Case> by_turn;
  for (const auto& [call, at_named_sizes] : calls_) {
    std::vector<VariedCall> changes = has_named_sizes_ ? at_named_sizes : OtherSizesOfCall(call);
    std::ranges::move(OtherPlacementsOfCall(call, settings_.chip), std::back_inserter(changes));
    size_t turn = 0;
    for (auto& [what, to, c] : changes) {
      if (Finish(c, call, {.of = call.name, .change = what, .to = to}))
        by_turn.emplace(turn++, std::move(c));
    }
  }
  for (auto& [turn, c] : by_turn) planned_.push_back(std::move(c));
}

bool Around::Finish(Case& c, const Case& call, const CallNote& note) const {
  if (!Validity(c, settings_.chip).ok() || (settings_.where && !HoldsAtEnd(*settings_.where, c)))
    return false;
  const Cost cost = CostOf(c);
  const bool allows_values = cost.AllowsValues(settings_.max_elements);
  if (!allows_values && !settings_.huge_shapes && cost.elements > 2 * CostOf(call).elements)
    return false;
  // At another size, a network may make a call in other steps.
  const auto names = [](const Input& x) { return x.name; };
  const bool is_comparable = std::ranges::equal(c.steps, call.steps, {}, &Step::op, &Step::op) &&
                             std::ranges::equal(c.tensors, call.tensors, {}, names, names);
  const std::string changes = is_comparable ? DescribeDifferences(call, c) : "made in other steps";
  if (changes.empty()) return false;
  c.source = SourceOf(call, changes);
  c.shapes_only = settings_.shapes_only || !allows_values;
  if (c.shapes_only) c.stale_memory.reset();
  SetCallNote(c, note);
  return true;
}

absl::StatusOr<Case> Around::Generate(uint64_t seed, int64_t index) const {
  if (index >= planned_cases()) return DrawNeighbour(seed, index);
  return planned_[index];
}

Around::Plan Around::DrawPlan(Draw& draw, int64_t turn) const {
  const auto& [call, at_named_sizes] = calls_[turn % std::ssize(calls_)];
  const bool may_scale = !has_named_sizes_ && !settings_.shapes_only &&
                         !CostOf(call).AllowsValues(settings_.max_elements);
  return {
      .call = &call,
      .start = !at_named_sizes.empty() && draw.Percent(60) ? &draw.OneOf(at_named_sizes).c : &call,
      .scaled_down = may_scale && draw.Percent(40),
      .in_domain = !settings_.domain.unlimited() && draw.Percent(67)};
}

std::optional<Case> Around::DrawCase(Draw& draw, const Plan& plan) const {
  Case c = *plan.start;
  if (plan.scaled_down) ScaleDown(c, settings_.max_elements);
  c = DrawNearby(draw, c, settings_.chip, settings_.special_values, !has_named_sizes_);
  if (settings_.stale_memory && !c.stale_memory) c.stale_memory = DrawStaleMemory(draw);
  if (!Finish(c, *plan.call, {.of = plan.call->name}) || (plan.scaled_down && c.shapes_only) ||
      (plan.in_domain && !InDomain(settings_.domain, c))) {
    return std::nullopt;
  }
  return c;
}

absl::StatusOr<Case> Around::DrawNeighbour(uint64_t seed, int64_t index) const {
  const std::vector<Pin> pins = settings_.where ? settings_.where->Pins() : std::vector<Pin>();
  Plan plan = {};
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Draw draw(seed, index, attempt, pins);
    // The calls take turns, so that a short run reaches each of them.
    if (attempt % kAttemptsNearOneCall == 0) {
      plan = DrawPlan(draw, attempt == 0 ? index : draw.Between(0, kMaxDim));
    }
    // The target may support nothing near this call, which is worth a case too.
    if (attempt % kAttemptsNearOneCall == kAttemptsNearOneCall / 2) plan.in_domain = false;
    if (std::optional<Case> c = DrawCase(draw, plan)) return *std::move(c);
  }
  return Invalid("no valid case was drawn around the given ones",
                 settings_.where ? Cat(" that meets `", settings_.where->text(), "`") : "");
}

}  // namespace tilefuzz
