#include "sweeps/score/score.h"

#include <algorithm>
#include <ctime>

#include "generators/steering/case_stream.h"
#include "sweeps/score/baselines.h"
#include "targets/model/model_target.h"
#include "triage/shrink/root.h"

namespace tilefuzz {
namespace {

constexpr double kSweepPcc = 0.999;

// A sweep also notices whatever gives no output. That includes all that our sanitizer stops, which
// on hardware might have gone unseen.
void JudgeAsASweepDoes(CheckOptions& options) {
  options.lowest_pcc = kSweepPcc;
  options.properties.Remove(Property::kRoundTrip);
  options.properties.Remove(Property::kSpec);
  options.properties.RemoveReruns();
}

Case CaseOf(Approach approach, const CaseStream& stream, int64_t index) {
  if (approach == Approach::kTilefuzz) return stream.At(index).value();
  return (approach == Approach::kSweep ? SweepCase : UniformCase)(
      stream.seed(), index, stream.generator().settings().chip);
}

}  // namespace

double ThreadSeconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

Trial RunTrial(const std::string& fault, Approach approach, uint64_t seed,
               const TrialSettings& settings) {
  const std::unique_ptr<Target> faulty =
      MakeModelTarget(Faults::FromNames({&fault, 1}).value(), settings.worker_seconds);
  const std::unique_ptr<Target> sound = MakeModelTarget();
  CheckOptions options = {.chip = &settings.generator.settings().chip, .try_from_dram = false};
  if (approach == Approach::kSweep) JudgeAsASweepDoes(options);

  const CaseStream stream(settings.generator, seed, settings.steers);
  Trial trial = {seed};
  const double start = ThreadSeconds();
  while (!trial.found && trial.cases < settings.cap && !settings.interrupted()) {
    CheckOptions sampled = options;
    SampleReruns(faulty->info(), trial.cases, sampled);
    Case c = CaseOf(approach, stream, trial.cases++);
    Verdict verdict = Check(c, *faulty, sampled);
    if (verdict.failed() && !Check(c, *sound, options).failed())
      trial.found = {std::move(c), std::move(verdict)};
  }
  trial.seconds = ThreadSeconds() - start;
  if (trial.found && approach == Approach::kTilefuzz) {
    const int budget = BudgetsFor(faulty->info(), trial.found->verdict).shrink;
    const TriageContext context = {*faulty, options, settings.interrupted};
    trial.found =
        Root(Shrink(*trial.found, context, budget), context, settings.generator.settings().ops);
  }
  return trial;
}

const Trial& MedianOf(const std::vector<Trial>& trials) {
  std::vector<const Trial*> order(trials.size());
  std::ranges::transform(trials, order.begin(), [](const Trial& trial) { return &trial; });
  std::ranges::stable_sort(
      order, {}, [](const Trial* trial) { return std::pair(!trial->found, trial->cases); });
  return *order[order.size() / 2];
}

int64_t LargestTensor(const Case& c) {
  int64_t elements = 0;
  for (const Input& tensor : c.tensors) elements = std::max(elements, tensor.spec.shape.elements());
  for (const TracedStep& step : Trace(c)) {
    if (step.inferred.ok()) elements = std::max(elements, step.inferred->output.shape.elements());
  }
  return elements;
}

}  // namespace tilefuzz
