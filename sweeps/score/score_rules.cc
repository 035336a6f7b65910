#include "sweeps/score/score_rules.h"

#include "generators/steering/case_stream.h"
#include "targets/model/model_target.h"
#include "triage/explain/explain.h"

namespace tilefuzz {
namespace {

constexpr int64_t kCasesInside = 200;
constexpr int64_t kFailuresToCover = 100;

// Shows `take` the verdicts of a run until it has had enough. A run that cannot be drawn is empty.
void Run(GeneratorSettings drawing, uint64_t seed, const TrialSettings& settings,
         const TriageContext& context,
         const std::function<bool(const Case&, const Verdict&)>& take) {
  const absl::StatusOr<Generator> generator = Generator::Make(std::move(drawing));
  if (!generator.ok()) return;
  const CaseStream stream(*generator, seed, settings.steers);
  for (int64_t index = 0; index < settings.cap && !context.stop(); ++index) {
    const absl::StatusOr<Case> c = stream.At(index);
    if (!c.ok() || !take(*c, Check(*c, context.target, context.options))) return;
  }
}

}  // namespace

RuleScore ScoreRule(const std::string& fault, std::optional<Case> c, uint64_t seed,
                    const TrialSettings& settings) {
  RuleScore score = {fault};
  if (!c) {
    const Trial trial = RunTrial(fault, Approach::kTilefuzz, seed, settings);
    if (trial.found) c = trial.found->c;
  }
  if (!c || c->steps.size() > 1) return score;
  const GeneratorSettings& drawing = settings.generator.settings();
  const std::unique_ptr<Target> target =
      MakeModelTarget(Faults::FromNames({&fault, 1}).value(), settings.worker_seconds);
  const TriageContext context = {
      *target, {.chip = &drawing.chip, .try_from_dram = false}, settings.interrupted};
  const Failure failure = {*c, Check(*c, *target, context.options)};
  if (!failure.verdict.failed()) return score;

  const double start = ThreadSeconds();
  score.explanation = ShrinkAndExplain(failure, context, drawing,
                                       BudgetsFor(target->info(), failure.verdict).explain)
                          .second;
  score.seconds = ThreadSeconds() - start;

  if (!score.explanation->has_rule()) return score;
  const Expression rule = ParseCondition(score.explanation->condition).value();
  GeneratorSettings inside = drawing;
  inside.where = rule;
  Run(std::move(inside), seed + 1, settings, context, [&](const Case&, const Verdict& verdict) {
    score.drawn_failed += verdict.failed() ? 1 : 0;
    return ++score.drawn < kCasesInside;
  });
  GeneratorSettings of_op = drawing;
  of_op.ops = {c->steps[0].op};
  Run(std::move(of_op), seed + 2, settings, context,
      [&](const Case& drawn, const Verdict& verdict) {
        if (!verdict.failed()) return true;
        const auto step = static_cast<size_t>(verdict.step);
        score.failures_covered += Holds(rule, {drawn, step, Trace(drawn).at(step)}) ? 1 : 0;
        return ++score.failures < kFailuresToCover;
      });
  return score;
}

}  // namespace tilefuzz
