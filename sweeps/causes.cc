#include "sweeps/causes.h"

#include <algorithm>
#include <map>

#include "generators/simpler.h"
#include "sweeps/kinship.h"

namespace tilefuzz {
namespace {

// Wrong values show more than a result that merely depends on something.
auto Rank(const Sample& sample) {
  const Failure& root = sample.root();
  return std::tuple(sample.reproduces(), root.verdict.property > Property::kValues,
                    ComplexityOf(root.c), CauseId(sample), sample.index);
}

// With no roots to go by: siblings that are refused in the same words, or that go wrong in the same
// words and ran the same programs.
bool AreAlikeAsDrawn(const Failure& a, const Failure& b) {
  if (!InSameWords(a.verdict, b.verdict) || !InSameFamily(a, b)) return false;
  if (a.verdict.property == Property::kAcceptsValid) return true;
  return !a.verdict.activity.programs.empty() && !b.verdict.activity.programs.empty() &&
         (RanAllOf(a.verdict, b.verdict) || RanAllOf(b.verdict, a.verdict));
}

// Padding that leaks gives wrong values if it is dirty, and depends on it if it is clean.
bool AreOneLeak(const Verdict& a, const Verdict& b) {
  const auto [first, second] = std::minmax(*a.property, *b.property);
  return a.stage == b.stage && first == Property::kValues &&
         second == Property::kPaddingIndependent;
}

// Numbers the causes as they are met.
class CauseNumbers {
 public:
  size_t Of(const Symptom& symptom, const Sample& sample) {
    const auto [entry, is_new] = by_id_.try_emplace(CauseId(sample));
    if (!is_new) return entry->second;
    const auto alike = std::ranges::find_if(firsts_, [&](const Cause::Member& first) {
      return AreOneLeak(first.sample->root().verdict, sample.root().verdict) ||
             (!first.sample->has_root() && !sample.has_root() &&
              AreAlikeAsDrawn(first.symptom->plainest().drawn, symptom.plainest().drawn));
    });
    entry->second = alike - firsts_.begin();
    if (alike == firsts_.end()) firsts_.push_back({&symptom, &sample});
    return entry->second;
  }

 private:
  std::map<std::string, size_t> by_id_;
  std::vector<Cause::Member> firsts_;
};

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

std::string CauseId(const Sample& sample) {
  Verdict verdict = sample.root().verdict;
  verdict.stage = WithoutVariant(verdict.stage);
  return FindingId(verdict);
}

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
