#include "triage/group/causes.h"

#include <algorithm>
#include <map>

#include "generators/shrink/simpler.h"

namespace tilefuzz {
namespace {

// Wrong values show more than a result that merely depends on something.
auto Rank(const Sample& sample) {
  const Failure& root = sample.root();
  return std::tuple(sample.reproduces(), root.verdict.property > Property::kValues,
                    ComplexityOf(root.c), Signature(root.verdict), sample.index);
}

// With no root to go by, the failure that ran the fewest programs says most.
Observed ObservedOf(const Symptom& symptom, const Sample& sample) {
  return {sample.has_root() ? sample.root() : symptom.plainest().drawn, sample.effects()};
}

// Numbers the causes as they are met.
class CauseNumbers {
 public:
  size_t Of(const Symptom& symptom, const Sample& sample) {
    Observed observed = ObservedOf(symptom, sample);
    for (const BugMatch wanted : {BugMatch::kSame, BugMatch::kMaybe}) {
      const auto first = std::ranges::find_if(
          firsts_, [&](const Observed& other) { return MatchBugs(observed, other) == wanted; });
      if (first != firsts_.end()) return first - firsts_.begin();
    }
    firsts_.push_back(std::move(observed));
    return firsts_.size() - 1;
  }

 private:
  std::vector<Observed> firsts_;
};

bool MayHaveOneRoot(const Sample& a, const Sample& b) {
  return MatchBugs({a.root(), a.effects()}, {b.root(), b.effects()}) != BugMatch::kDifferent;
}

// A cause that a symptom may have, and the best of its samples that has it.
struct Lead {
  size_t cause;
  const Sample* sample;
};

// The best first. A sample that reproduces less well than another is no lead.
std::vector<Lead> LeadsOf(const Symptom& symptom, CauseNumbers& numbers) {
  std::vector<const Sample*> samples;
  for (const Sample& sample : symptom.studied()) samples.push_back(&sample);
  std::ranges::sort(samples, {}, [](const Sample* sample) { return Rank(*sample); });
  std::vector<Lead> leads;
  for (const Sample* sample : samples) {
    if (sample->reproduces() != samples[0]->reproduces()) break;
    const size_t cause = numbers.Of(symptom, *sample);
    if (std::ranges::count(leads, cause, &Lead::cause) == 0) leads.push_back({cause, sample});
  }
  return leads;
}

// Several leads may be several bugs with one signature. One that no other symptom reports goes
// first, since a hidden bug costs more than a finding too many.
const Lead& Choose(const std::vector<Lead>& leads, const std::map<size_t, Cause>& causes) {
  const auto unreported =
      std::ranges::find_if(leads, [&](const Lead& lead) { return !causes.contains(lead.cause); });
  return unreported == leads.end() ? leads[0] : *unreported;
}

}  // namespace

const Explanation* RuleOf(const Cause& cause) {
  const auto has_rule = [](const Sample& x) { return x.diagnosis && x.diagnosis->rule; };
  if (has_rule(*cause.best)) return &*cause.best->diagnosis->rule;
  for (const Cause::Member& member : cause.members) {
    for (const Sample& sample : member.symptom->samples) {
      if (has_rule(sample) && MayHaveOneRoot(sample, *cause.best)) return &*sample.diagnosis->rule;
    }
  }
  return nullptr;
}

bool MayBeOneBug(const Cause& a, const Cause& b) { return MayHaveOneRoot(*a.best, *b.best); }

std::vector<Cause> CausesOf(std::span<const Symptom> symptoms) {
  CauseNumbers numbers;
  std::vector<std::pair<const Symptom*, std::vector<Lead>>> queue;
  for (const Symptom& symptom : symptoms) {
    if (!symptom.known) queue.emplace_back(&symptom, LeadsOf(symptom, numbers));
  }
  std::ranges::stable_sort(queue, {}, [](const auto& entry) { return entry.second.size(); });

  std::map<size_t, Cause> by_number;
  for (const auto& [symptom, leads] : queue) {
    const Lead& lead = Choose(leads, by_number);
    by_number[lead.cause].members.push_back({symptom, lead.sample});
  }
  // The best root of a cause may be that of a symptom which went to another.
  for (const auto& [symptom, leads] : queue) {
    for (const auto& [number, sample] : leads) {
      if (!by_number.contains(number)) continue;
      const Sample*& best = by_number[number].best;
      if (best == nullptr || Rank(*sample) < Rank(*best)) best = sample;
    }
  }
  std::vector<Cause> causes;
  for (auto& [number, cause] : by_number) {
    std::ranges::sort(cause.members, {},
                      [](const Cause::Member& member) { return member.symptom->first_case(); });
    causes.push_back(std::move(cause));
  }
  std::ranges::sort(causes, {}, [](const Cause& cause) { return Rank(*cause.best); });
  return causes;
}

}  // namespace tilefuzz
