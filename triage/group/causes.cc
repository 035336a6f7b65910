#include "triage/group/causes.h"

#include <algorithm>
#include <map>

#include "generators/shrink/simpler.h"

namespace tilefuzz {
namespace {

// Wrong values show more than a result that merely depends on something.
auto Rank(const Sample& sample) {
  const Failure& root = sample.root();
  return std::tuple(sample.reproduces(), IsCheckedByRerun(*root.verdict.property),
                    ComplexityOf(root.c), Signature(root.verdict), sample.index);
}

// Without a root, the failure that ran the fewest programs is the most specific.
Observed ObservedOf(const Symptom& symptom, const Sample& sample) {
  return {sample.has_root() ? sample.root() : symptom.simplest().drawn, sample.effects()};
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
struct PossibleCause {
  size_t cause;
  const Sample* sample;
};

// The best first. A sample that reproduces less well than another is left out.
std::vector<PossibleCause> PossibleCausesOf(const Symptom& symptom, CauseNumbers& numbers) {
  std::vector<const Sample*> samples;
  for (const Sample& sample : symptom.triaged()) samples.push_back(&sample);
  std::ranges::sort(samples, {}, [](const Sample* sample) { return Rank(*sample); });
  std::vector<PossibleCause> possible;
  for (const Sample* sample : samples) {
    if (sample->reproduces() != samples[0]->reproduces()) break;
    const size_t cause = numbers.Of(symptom, *sample);
    if (std::ranges::count(possible, cause, &PossibleCause::cause) == 0)
      possible.push_back({cause, sample});
  }
  return possible;
}

// Several possible causes may be several bugs with one signature. One that no other symptom reports
// goes first, since a hidden bug costs more than a finding too many.
const PossibleCause& Choose(const std::vector<PossibleCause>& possible,
                            const std::map<size_t, Cause>& causes) {
  const auto unreported = std::ranges::find_if(
      possible, [&](const PossibleCause& chosen) { return !causes.contains(chosen.cause); });
  return unreported == possible.end() ? possible[0] : *unreported;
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
  std::vector<std::pair<const Symptom*, std::vector<PossibleCause>>> queue;
  for (const Symptom& symptom : symptoms) {
    if (!symptom.known) queue.emplace_back(&symptom, PossibleCausesOf(symptom, numbers));
  }
  std::ranges::stable_sort(queue, {}, [](const auto& entry) { return entry.second.size(); });

  std::map<size_t, Cause> by_number;
  for (const auto& [symptom, possible] : queue) {
    const PossibleCause& chosen = Choose(possible, by_number);
    by_number[chosen.cause].members.push_back({symptom, chosen.sample});
  }
  // The best root of a cause may be that of a symptom which went to another.
  for (const auto& [symptom, possible] : queue) {
    for (const auto& [number, sample] : possible) {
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
