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
  absl::Status status;
  size_t next = 0;
  suite.pool->RunInOrder([&]() -> TargetPool::Task {
    if (next == queue.size() || listener.interrupted()) return nullptr;
    return [&, &symptom = *queue[next++]](Target& target, int /*slot*/) -> TargetPool::Finish {
      return [&, diagnosed = Diagnosed(symptom, suite, target, listener)] {
        symptom = diagnosed;
        status.Update(listener.on_progress());
        return status.ok();
      };
    };
  });
  return status;
}

}  // namespace tilefuzz
