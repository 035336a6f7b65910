// The half of triage that finds a rule for each cause.
#include <algorithm>
#include <stdexcept>

#include "sweeps/causes.h"
#include "sweeps/explain/explain.h"
#include "sweeps/triage.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostMissedFailures = 8;

// However short the search was. On real TTNN a rule takes minutes.
int64_t FewestRules(const TargetInfo& target) {
  return target.slow || !target.computes_values ? 2 : 8;
}

// Failures of the root's op that its rule does not account for: perhaps a second, rarer bug.
std::vector<Failure> MissedBy(const Explanation& rule, const Cause& cause, const LiveSuite& suite,
                              const Lab& lab) {
  const Failure& root = cause.best->root();
  const Expression condition = Expression::Parse(rule.condition).value();
  std::vector<Failure> missed;
  size_t runs = 0;
  for (const Cause::Member& member : cause.members) {
    if (Signature(member.sample->drawn.verdict) != Signature(root.verdict)) continue;
    for (const auto& [index, step] : member.symptom->sightings) {
      if (runs == kMostMissedFailures || lab.stop()) return missed;
      absl::StatusOr<Case> c = suite.cases->At(index);
      const bool is_comparable = c.ok() && c->chip == root.c.chip && step == root.verdict.step &&
                                 c->steps[step].op == FailingOp(root);
      if (!is_comparable || condition.HoldsAt(*c, step)) continue;
      ++runs;
      Verdict verdict = Check(*c, lab.target, lab.options);
      if (Signature(verdict) == Signature(root.verdict)) {
        missed.push_back({*std::move(c), std::move(verdict)});
      }
    }
  }
  return missed;
}

Explanation RuleOf(const Cause& cause, const LiveSuite& suite, const Lab& lab) {
  const Failure& root = cause.best->root();
  ExplainSettings settings = {suite.cases->drawing(),
                              ExplainBudget(lab.target.info(), root.verdict)};
  settings.drawing.chip = *lab.options.chip;
  settings.drawing.chip_reference = root.c.chip;
  Explanation rule = Explain(root, lab, settings);
  const std::vector<Failure> missed = MissedBy(rule, cause, suite, lab);
  if (missed.empty()) return rule;
  settings.also_failing = missed;
  return Explain(root, lab, settings);
}

Diagnosis& DiagnosisOf(const Sample* sample, std::vector<Symptom>& symptoms) {
  for (Symptom& symptom : symptoms) {
    for (Sample& each : symptom.samples) {
      if (&each == sample) return each.diagnosis.value();
    }
  }
  throw std::logic_error("a cause points outside its symptoms");
}

}  // namespace

absl::Status ExplainCauses(std::vector<Symptom>& symptoms, const LiveSuite& suite, int64_t cases,
                           const RunListener& listener) {
  if (!suite.settings.explain) return absl::OkStatus();
  const TargetInfo& info = suite.pool->info();
  std::vector<Cause> queue;
  for (int64_t rules = 0; Cause & cause : CausesOf(symptoms)) {
    // Experiments start from a small case, and must be able to trust what they see.
    if (!cause.best->has_root()) continue;
    cases -= ExplainBudget(info, cause.best->root().verdict);
    if (++rules > FewestRules(info) && cases < 0) break;
    if (!cause.best->diagnosis->rule) queue.push_back(std::move(cause));
  }
  const auto explain = [&](const Cause& cause, Target& target) {
    return RuleOf(cause, suite, suite.LabFor(cause.best->root().c, target, listener.interrupted));
  };
  const auto keep = [&](const Cause& cause, Explanation rule) {
    if (listener.interrupted()) return absl::OkStatus();
    DiagnosisOf(cause.best, symptoms).rule = std::move(rule);
    return listener.on_progress();
  };
  return suite.pool->ForEach(queue, listener.interrupted, explain, keep);
}

}  // namespace tilefuzz
