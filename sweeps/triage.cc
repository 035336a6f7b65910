#include "sweeps/triage.h"

#include <algorithm>

#include "sweeps/root.h"
#include "sweeps/shrink.h"

namespace tilefuzz {
namespace {

Diagnosis Diagnose(const Sample& sample, const LiveSuite& suite, const Lab& lab) {
  const TargetInfo& info = lab.target.info();
  Diagnosis diagnosis = {{Reproduces::kAlways}, sample.drawn};
  if (info.isolated) {
    std::vector<Case> earlier;
    for (const int64_t index : sample.earlier) {
      if (absl::StatusOr<Case> c = suite.cases->At(index); c.ok()) earlier.push_back(*std::move(c));
    }
    diagnosis.confirmation = Confirm(sample.drawn, std::move(earlier), lab.target, lab.options);
    if (diagnosis.confirmation.reproduces != Reproduces::kAlways) return diagnosis;
  }
  const int budget = suite.settings.shrink ? ShrinkBudget(info, sample.drawn.verdict) : 0;
  if (budget > 0 || !info.isolated) diagnosis.shrunk = Shrink(sample.drawn, lab, budget);
  // On a worker, one sample that reproduces is all that there is time for.
  diagnosis.suffices = info.isolated || !suite.settings.shrink;
  if (suite.settings.shrink) {
    diagnosis.root = Root(diagnosis.shrunk, lab, suite.cases->drawing().ops);
  }
  return diagnosis;
}

Symptom Diagnosed(Symptom symptom, const LiveSuite& suite, Target& target,
                  const RunListener& listener) {
  for (Sample& sample : symptom.samples) {
    if (!sample.diagnosis) {
      if (listener.interrupted()) break;
      Diagnosis diagnosis =
          Diagnose(sample, suite, suite.LabFor(sample.drawn.c, target, listener.interrupted));
      if (listener.interrupted()) break;
      sample.diagnosis = std::move(diagnosis);
    }
    if (sample.diagnosis->suffices) break;
  }
  return symptom;
}

}  // namespace

absl::Status Triage(std::vector<Symptom>& symptoms, const LiveSuite& suite,
                    const RunListener& listener) {
  std::vector<Symptom*> queue;
  for (Symptom& symptom : symptoms) {
    if (!symptom.known) queue.push_back(&symptom);
  }
  // One hang can take as long as all other symptoms together, so it must not keep them waiting.
  std::ranges::stable_partition(queue, [](const Symptom* symptom) {
    return symptom->samples[0].drawn.verdict.property != Property::kTerminates;
  });
  const auto diagnose = [&](const Symptom* symptom, Target& target) {
    return Diagnosed(*symptom, suite, target, listener);
  };
  const auto keep = [&](Symptom* symptom, Symptom diagnosed) {
    *symptom = std::move(diagnosed);
    return listener.on_progress();
  };
  return suite.pool->ForEach(queue, listener.interrupted, diagnose, keep);
}

}  // namespace tilefuzz
