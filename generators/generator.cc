#include "generators/generator.h"

#include <algorithm>

#include "core/case/limits.h"
#include "generators/around.h"
#include "generators/case_builder.h"
#include "generators/edit_until_match.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/edit.h"
#include "generators/edits/invalid.h"
#include "generators/tensors/draw_tensor.h"
#include "generators/tensors/stale_memory.h"
#include "ops/described/op.h"

namespace tilefuzz {
namespace {

// Plans are drawn with attempt numbers from here on, which no case's own attempts reach.
constexpr int kFirstPlan = 100'000;
constexpr int kAttemptsForMix = 2000;
constexpr int kCasesForOtherMix = 6;
// From here on, one in so many of the cases that miss `where` is edited towards it.
constexpr int kAttemptsBeforeEditing = 400;
constexpr int kAttemptsPerEditing = 25;
// A plan that this many attempts have missed may be impossible, and another is drawn.
constexpr int kAttemptsForPlan = 100;
constexpr int kAttemptsToExplain = 5000;
constexpr int kAttemptsToComeNearer = 200;
constexpr int kOpsToTryInChain = 6;
// Among so many ops, chance would leave some without a case in the time that a slow target has.
constexpr size_t kFewestOpsForTurns = 100;
// One case in so many is left to chance, which favours the built-in ops.
constexpr int64_t kCasesPerFreeDraw = 4;
constexpr int kPlansForTurn = 8;
constexpr int64_t kHugeCeiling = int64_t{1} << 31;

// Small cases are quick, and find most bugs; the large ones cross the ops' size thresholds.
int64_t DrawBudget(Draw& draw, int64_t max_elements) {
  const int64_t kind = draw.Between(0, 99);
  int64_t budget = draw.LogBetween(max_elements / 4, max_elements);
  if (kind < 97) budget = draw.LogBetween(4096, 16384);
  if (kind < 82) budget = draw.LogBetween(512, 4095);
  if (kind < 35) budget = draw.LogBetween(16, 511);
  return std::clamp<int64_t>(budget, 1, max_elements);
}

// Often 80 to 120% of what all of L1 holds in bfloat16, or of what two such tensors may take.
int64_t DrawHugeBudget(Draw& draw, const Chip& chip) {
  if (draw.Percent(50)) return draw.LogBetween(int64_t{1} << 17, int64_t{1} << 29);
  const int64_t fills_l1 = chip.l1.usable_bytes() * chip.cores() / 2;
  return fills_l1 / draw.Among({1, 2, 4}) * draw.Between(80, 120) / 100;
}

// Editing can make a sum far longer than the one for which the data was drawn.
Case WithDataForItsSums(Draw& draw, const Case& c, const GeneratorSettings& settings) {
  const TracedStep last = Trace(c).back();
  const std::vector<Data> spiked = DrawSpikedData(draw, *last.op, last.call, settings.coarse_sums);
  Edit edit;
  for (size_t i = 0; i < std::min(spiked.size(), c.steps.back().inputs.size()); ++i) {
    if (const Input* tensor = c.FindTensor(c.steps.back().inputs[i])) {
      edit.push_back(
          SetField{{Part::kData, static_cast<size_t>(tensor - c.tensors.data())}, spiked[i]});
    }
  }
  if (edit.empty()) return c;
  const Case changed = Apply(c, edit);
  return HoldsAtEnd(*settings.where, changed) ? changed : c;
}

}  // namespace

bool InDomain(const Domain& domain, const Case& c) {
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t i = 0; i < traced.size(); ++i) {
    if (!domain.Contains({c, i, traced[i]})) return false;
  }
  return true;
}

std::string CaseName(uint64_t seed, int64_t index) { return Cat("seed-", seed, "-case-", index); }

// What is decided once for a case. If each attempt decided it anew, whatever is easy to draw would
// crowd out the rest.
struct Generator::Plan {
  const OpSpec* op;  // Of the last step.
  int steps;
  bool related_calls;
  bool invalid;
  bool huge;
  bool in_domain;
  std::optional<double> stale_memory;
  const described::Config* config;  // That the last step must have, if any.
};

absl::StatusOr<Generator> Generator::Make(GeneratorSettings settings) {
  for (const std::string& name : settings.ops) {
    if (FindOp(name) == nullptr) return Invalid(NoSuchOp(name));
  }
  Generator generator(std::move(settings));
  if (!generator.settings_.around.empty()) {
    ASSIGN_OR_RETURN(Around around, Around::Make(generator.settings_));
    generator.around_ = std::make_shared<Around>(std::move(around));
    return generator;
  }
  const std::vector<std::string>& wanted = generator.settings_.ops;
  auto& families = generator.families_;
  for (const OpSpec& op : AllOps()) {
    if (wanted.empty() ? op.shipped : std::ranges::count(wanted, op.name) == 0) continue;
    generator.turns_.push_back(&op);
    // The shipped ops are drawn as one family, or their dozens would crowd out the commonest ops.
    auto family = std::ranges::find_if(families, [&](const auto& x) {
      return op.shipped ? x[0]->shipped : !x[0]->shipped && x[0]->family == op.family;
    });
    if (family == families.end()) family = families.emplace(family);
    family->insert(family->end(), op.weight, &op);
  }
  if (generator.turns_.size() < kFewestOpsForTurns) generator.turns_.clear();
  generator.mix_ = generator.settings_.mix.value_or(CaseMix());
  if (const std::optional<Expression>& where = generator.settings_.where) {
    generator.pins_ = where->Pins();
    const auto names_ops = [](const Pin& pin) {
      return pin.feature == "op" || pin.feature == "family";
    };
    if (std::ranges::any_of(generator.pins_, names_ops)) generator.turns_.clear();
    for (const Expression& clause : where->Clauses()) {
      const std::vector<Expression> branches = clause.Branches();
      if (branches.size() == 1) continue;
      std::ranges::transform(branches, std::back_inserter(generator.branch_pins_.emplace_back()),
                             &Expression::Pins);
    }
    RETURN_IF_ERROR(generator.ChooseMix());
  }
  return generator;
}

// The first mix is replaced only by one that meets the condition far more often, so that a rare
// condition does not get another kind of case by luck.
absl::Status Generator::ChooseMix() {
  if (settings_.mix) return Generate(0, 0).status();
  const std::vector<CaseMix> mixes = MixesFor(*settings_.where);
  const auto meets = [&](const CaseMix& mix, int cases, int most) {
    mix_ = mix;
    int64_t attempts = 0;
    for (int index = 0; index < cases; ++index) {
      if (!Attempt(0, index, most - static_cast<int>(attempts), &attempts)) return false;
    }
    return true;
  };
  const int soon = std::min(kAttemptsForMix, settings_.attempts);
  if (meets(mixes[0], 1, soon)) return {};
  for (const CaseMix& mix : std::span(mixes).subspan(1)) {
    if (meets(mix, kCasesForOtherMix, soon)) return {};
  }
  for (const CaseMix& mix : mixes) {
    if (meets(mix, 1, settings_.attempts / 5)) return {};
  }
  return ExplainRarity();
}

// Left to chance, the branches of an either-or come up as often as they do in any run. Aiming at
// one now and then lets a rare branch be drawn too.
std::vector<Pin> Generator::DrawPins(Draw& draw, bool always_picks_branch) const {
  std::vector<Pin> pins = pins_;
  for (const std::vector<std::vector<Pin>>& branches : branch_pins_) {
    if (!always_picks_branch && draw.Percent(75)) continue;
    std::ranges::copy(branches[draw.Between(0, std::ssize(branches) - 1)],
                      std::back_inserter(pins));
  }
  return pins;
}

const OpSpec& Generator::DrawOp(Draw& draw) const {
  const auto& family = families_[draw.Between(0, std::ssize(families_) - 1)];
  return *family[draw.Between(0, std::ssize(family) - 1)];
}

// Steps of a prime that is larger than their number visit each op once, and mix the families.
Generator::Turn Generator::TurnOf(uint64_t seed, int64_t index) const {
  constexpr int64_t kPrime = 7919;
  if (turns_.empty() || (index + 1) % kCasesPerFreeDraw == 0) return {};
  const int64_t ops = std::ssize(turns_);
  const int64_t turn = index - index / kCasesPerFreeDraw;
  return {turns_[(turn % ops * kPrime + seed % ops) % ops], turn < ops};
}

Generator::Plan Generator::DrawPlan(Draw& draw, Turn turn) const {
  Plan plan = {.op = turn.op};
  if (turn.op == nullptr) {
    draw.Feature("op", [&] {
      draw.Feature("family", [&] { return (plan.op = &DrawOp(draw))->family; });
      return plan.op->name;
    });
  }
  if (turn.is_first) return {.op = turn.op, .steps = 1, .in_domain = true};
  plan.steps = draw.Feature("steps", [&] {
    return mix_.chains ? draw.Weighted<int>({{62, 1}, {26, 2}, {8, 3}, {4, 4}}) : 1;
  });
  plan.related_calls = plan.steps == 2 && draw.Percent(45);
  plan.invalid = draw.Percent(mix_.invalid_percent);
  plan.huge = settings_.huge_shapes &&
              draw.Percent(std::max(settings_.shapes_only ? 40 : 0, mix_.huge_percent));
  plan.in_domain = draw.Percent(mix_.in_domain_percent);
  if (settings_.stale_memory) plan.stale_memory = DrawStaleMemory(draw);
  // Left to chance, few calls would be of the kind that a config applies to.
  plan.config = settings_.extras.DrawConfigOf(draw, *plan.op);
  return plan;
}

std::optional<Case> Generator::DrawCase(Draw& draw, const Plan& plan) const {
  CaseScale scale = {.ceiling = kHugeCeiling,
                     .huge = plan.huge,
                     .special_values = settings_.special_values,
                     .coarse_sums = settings_.coarse_sums};
  scale.budget =
      plan.huge ? DrawHugeBudget(draw, settings_.chip) : DrawBudget(draw, settings_.max_elements);
  if (!plan.huge) {
    scale.ceiling =
        std::min(settings_.max_elements, settings_.where ? kMaxElements : 4 * scale.budget + 1024);
  }
  CaseBuilder builder(draw, settings_.chip, scale, settings_.extras);
  builder.built().chip = settings_.chip_reference;
  if (!builder.AddCall(plan.steps == 1 || plan.related_calls ? *plan.op : DrawOp(draw)))
    return std::nullopt;
  for (int step = 1; step < plan.steps - 1; ++step) {
    for (int i = 0; i < kOpsToTryInChain && !builder.AddChainedCall(DrawOp(draw)); ++i) {
    }
  }
  if (plan.steps > 1 &&
      !(plan.related_calls ? builder.AddRelatedCall() : builder.AddChainedCall(*plan.op))) {
    return std::nullopt;
  }
  if (plan.config != nullptr && !builder.AddConfig(*plan.config)) return std::nullopt;
  Case& c = builder.built();
  if (!mix_.empty_tensors && HasEmptyTensor(c)) return std::nullopt;
  c.shapes_only = settings_.shapes_only || plan.huge;
  if (!c.shapes_only) c.stale_memory = plan.stale_memory;
  if (!settings_.domain.unlimited() &&
      InDomain(settings_.domain, c) != (plan.in_domain || plan.invalid))
    return std::nullopt;
  if (!plan.invalid) return std::move(c);
  c = DrawInvalid(draw, c, settings_.chip, settings_.invalid_placements).value_or(c);
  const auto too_large = [&](const Input& x) { return x.spec.shape.elements() > scale.ceiling; };
  return std::ranges::any_of(c.tensors, too_large) ? std::nullopt : std::optional(std::move(c));
}

absl::StatusOr<Case> Generator::Generate(uint64_t seed, int64_t index, int64_t* attempts) const {
  if (around_) {
    if (attempts != nullptr) ++*attempts;
    ASSIGN_OR_RETURN(Case c, around_->Generate(seed, index));
    c.name = CaseName(seed, index);
    return c;
  }
  std::optional<Case> c = Attempt(seed, index, settings_.attempts, attempts);
  if (!c) return ExplainRarity();
  return *std::move(c);
}

std::optional<Case> Generator::Attempt(uint64_t seed, int64_t index, int most,
                                       int64_t* attempts) const {
  Plan plan = {};
  std::vector<Pin> pins;
  std::optional<Case> nearest;
  int fewest_departures = 0;
  for (int attempt = 0; attempt < most; ++attempt) {
    if (attempt % kAttemptsForPlan == 0 && !nearest) {
      Draw choice(seed, index, kFirstPlan + attempt + 1);
      pins = DrawPins(choice, attempt > 0);
      Draw draw(seed, index, kFirstPlan + attempt, pins);
      plan =
          DrawPlan(draw, attempt < kPlansForTurn * kAttemptsForPlan ? TurnOf(seed, index) : Turn());
      const Expression* limits = settings_.domain.LimitsOf(plan.op->name);
      if (limits != nullptr && (plan.in_domain || plan.invalid)) {
        std::ranges::move(limits->Pins(), std::back_inserter(pins));
      }
      const Expression* when =
          plan.config != nullptr ? FindCondition(plan.config->text.when) : nullptr;
      if (when != nullptr) std::ranges::move(when->Pins(), std::back_inserter(pins));
    }
    if (attempts != nullptr) ++*attempts;
    Draw draw(seed, index, attempt, pins);
    std::optional<Case> c = DrawCase(draw, plan);
    if (c && settings_.where && !HoldsAtEnd(*settings_.where, *c)) {
      const bool edits = attempt >= kAttemptsBeforeEditing && attempt % kAttemptsPerEditing == 0 &&
                         !plan.invalid && !plan.huge;
      if (!edits) continue;
      if (attempts != nullptr) *attempts += kEditsToMatch;
      c = EditUntilMatch(draw, *std::move(c), *settings_.where, settings_.chip,
                         settings_.max_elements);
      if (c && plan.in_domain && !InDomain(settings_.domain, *c)) continue;
      if (c) c = WithDataForItsSums(draw, *c, settings_);
    }
    if (!c) continue;
    c->name = CaseName(seed, index);
    if (!settings_.where || plan.in_domain || plan.invalid) return c;
    // A call that is unsupported in more ways than `where` asks for would be refused for those.
    const int departures = settings_.domain.Departures({*c, c->steps.size() - 1, Trace(*c).back()});
    if (!nearest) most = std::min(most, attempt + kAttemptsToComeNearer);
    if (!nearest || departures < fewest_departures) {
      nearest = std::move(c);
      fewest_departures = departures;
    }
    if (fewest_departures <= 1) break;
  }
  return nearest;
}

// Names the first clause that no case meets together with those before it.
absl::Status Generator::ExplainRarity() const {
  if (!settings_.where)
    return Invalid("no case of these ops fits in ", settings_.max_elements, " elements");
  const std::vector<Expression> clauses = settings_.where->Clauses();
  size_t most_met = 0;
  for (int attempt = 0; attempt < std::min(kAttemptsToExplain, settings_.attempts / 10);
       ++attempt) {
    Draw draw(0, 0, attempt, pins_);
    const std::optional<Case> c = DrawCase(draw, DrawPlan(draw, {}));
    size_t met = 0;
    while (c && met + 1 < clauses.size() && HoldsAtEnd(clauses[met], *c)) ++met;
    most_met = std::max(most_met, met);
  }
  return Invalid("no case was drawn that meets `", clauses[most_met].text(), "`",
                 most_met > 0 ? " and the clauses before it" : "",
                 "; if it needs large tensors, raise --max-elements");
}

}  // namespace tilefuzz
