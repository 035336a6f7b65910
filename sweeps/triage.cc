#include "sweeps/triage.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "properties/harm.h"
#include "triage/shrink/root.h"
#include "triage/shrink/shrink.h"

namespace tilefuzz {
namespace {

Confirmation ConfirmSample(const Sample& sample, const StartedSuite& suite,
                           const TriageContext& context) {
  if (!context.target.info().isolated) return {Reproduces::kAlways};
  if (sample.diagnosis) return sample.diagnosis->confirmation;
  std::vector<Case> earlier;
  for (const int64_t index : sample.earlier) {
    if (absl::StatusOr<Case> c = suite.cases->At(index); c.ok()) earlier.push_back(*std::move(c));
  }
  return Confirm(sample.drawn, std::move(earlier), context);
}

Diagnosis Diagnose(const Sample& sample, const StartedSuite& suite, const TriageContext& context) {
  const TargetInfo& info = context.target.info();
  Diagnosis diagnosis = {ConfirmSample(sample, suite, context), sample.best()};
  if (diagnosis.confirmation.reproduces != Reproduces::kAlways) return diagnosis;
  const Budgets budgets = BudgetsFor(info, sample.drawn.verdict);
  // With no budget, this only runs the case once more, for the full text of its failure.
  const int budget = suite.settings.shrink ? budgets.shrink : 0;
  if (budget > 0 || budgets.is_ample) diagnosis.shrunk = Shrink(sample.best(), context, budget);
  diagnosis.is_last_needed = !budgets.is_ample || !suite.settings.shrink;
  if (!suite.settings.shrink) return diagnosis;
  diagnosis.root = context.stop() ? diagnosis.shrunk
                                  : Root(diagnosis.shrunk, context, suite.cases->drawing().ops);
  diagnosis.effects = EffectsOnRoot(*diagnosis.root, context);
  diagnosis.cut_short = context.stop();
  if (diagnosis.cut_short) diagnosis.effects.reset();
  return diagnosis;
}

Symptom Diagnosed(Symptom symptom, const StartedSuite& suite, Target& target, Clock::time_point end,
                  const RunListener& listener) {
  const auto stop = [&] { return listener.interrupted() || Clock::now() >= end; };
  for (Sample& sample : symptom.samples) {
    if (!sample.diagnosis || sample.diagnosis->cut_short) {
      if (stop()) break;
      Diagnosis diagnosis = Diagnose(sample, suite, suite.ContextFor(sample.drawn.c, target, stop));
      if (listener.interrupted() || diagnosis.confirmation.reproduces == Reproduces::kNotTried)
        break;
      sample.diagnosis = std::move(diagnosis);
    }
    if (sample.diagnosis->is_last_needed) break;
  }
  return symptom;
}

struct Turn {
  const StartedSuite* suite;
  Symptom* symptom;
  // A signature that an earlier suite has too comes after all others. One hang can take as long as
  // all other symptoms together, so it must not keep them waiting either.
  std::tuple<int, bool, Harm> urgency;
};

std::vector<Turn> TurnsOf(const TriageWork& work) {
  std::vector<Turn> turns;
  std::map<std::string, int> suites_with_signature;
  for (const auto& [live, state] : work.suites) {
    for (Symptom& symptom : state.symptoms) {
      if (symptom.known) continue;
      const auto& [c, verdict] = symptom.samples[0].drawn;
      const int repeat = suites_with_signature[symptom.kind]++;
      if (repeat > 0 && NamesItsCause(verdict)) continue;
      turns.push_back({&live,
                       &symptom,
                       {repeat, verdict.property == Property::kTerminates,
                        HarmOf(c, live.cases->ChipOf(c), verdict)}});
    }
  }
  std::ranges::stable_sort(turns, {}, &Turn::urgency);
  return turns;
}

}  // namespace

Clock::time_point TriageWork::EndOfTurn(size_t turn, size_t turns) const {
  return turn + pool().size() >= turns ? end : PartWay(Clock::now(), end, 0.5);
}

void Triage(const TriageWork& work) {
  const std::vector<Turn> turns = TurnsOf(work);
  const auto diagnose = [&](const Turn& turn, Target& target) {
    const size_t number = &turn - turns.data();
    work.listener.on_phase(Cat("Shrinking failure ", number + 1, " of ", turns.size()));
    return Diagnosed(*turn.symptom, *turn.suite, target, work.EndOfTurn(number, turns.size()),
                     work.listener);
  };
  const auto keep = [&](const Turn& turn, Symptom diagnosed) {
    work.listener.change([&] { *turn.symptom = std::move(diagnosed); });
    return absl::OkStatus();
  };
  work.pool()
      .ForEach(
          turns, [&] { return work.IsOver(); }, diagnose, keep)
      .IgnoreError();
}

double SecondsToTriage(const SuiteState& state, const TargetInfo& target) {
  // To confirm a failure. Shrinking seldom takes all of its budget, but restarts cost more.
  constexpr int kFewestCases = 10;
  double cases = 0;
  for (const Symptom& symptom : state.symptoms) {
    if (symptom.known) continue;
    const Budgets budgets = BudgetsFor(target, symptom.samples[0].drawn.verdict);
    cases += kFewestCases;
    if (!state.settings.shrink) continue;
    cases += budgets.shrink;
    if (state.settings.explain) cases += budgets.explain;
  }
  return cases * state.tally.seconds / static_cast<double>(std::max<int64_t>(state.tally.cases, 1));
}

Diagnosis& DiagnosisOf(const Sample* sample, std::vector<Symptom>& symptoms) {
  for (Symptom& symptom : symptoms) {
    for (Sample& each : symptom.samples) {
      if (&each == sample) return each.diagnosis.value();
    }
  }
  throw std::logic_error("a cause points outside its symptoms");
}

bool CanBeExplained(const SuiteCause& each) {
  const Sample& best = *each.cause.best;
  return each.suite->live.settings.explain && best.has_root() && !best.diagnosis->cut_short;
}

std::vector<SuiteCause> CausesOf(const TriageWork& work) {
  std::vector<SuiteCause> causes;
  for (const SearchedSuite& suite : work.suites) {
    for (Cause& cause : CausesOf(suite.state.symptoms))
      causes.push_back({&suite, std::move(cause)});
  }
  return causes;
}

}  // namespace tilefuzz
