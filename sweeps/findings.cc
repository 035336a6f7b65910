#include "sweeps/findings.h"

#include <algorithm>

#include "sweeps/causes.h"
#include "sweeps/count.h"

namespace tilefuzz {
namespace {

// Shards may have explained other samples than the one that is the best of all.
std::optional<Explanation> RuleOf(const Cause& cause) {
  if (cause.best->diagnosis && cause.best->diagnosis->rule) return cause.best->diagnosis->rule;
  for (const Cause::Member& member : cause.members) {
    for (const Sample& sample : member.symptom->samples) {
      if (sample.diagnosis && sample.diagnosis->rule && CauseId(sample) == CauseId(*cause.best)) {
        return sample.diagnosis->rule;
      }
    }
  }
  return std::nullopt;
}

Finding FindingOf(const Cause& cause) {
  const Sample& best = *cause.best;
  Finding finding = {.id = CauseId(best),
                     .first_case = cause.members[0].symptom->first_case(),
                     .best = best.root(),
                     .rule = RuleOf(cause)};
  if (best.diagnosis) finding.confirmation = best.diagnosis->confirmation;
  for (const auto& [symptom, sample] : cause.members) {
    AddTo(finding.count, symptom->count);
    finding.first_case = std::min(finding.first_case, symptom->first_case());
    finding.members.push_back({symptom->id, symptom->count, symptom->first_case(), sample->best(),
                               symptom->cover, symptom->ops});
  }
  return finding;
}

}  // namespace

std::vector<std::string> Finding::ops() const {
  std::vector<std::string> hit = {op()};
  for (const Member& member : members) {
    for (const std::string& other : member.ops) {
      if (std::ranges::count(hit, other) == 0) hit.push_back(other);
    }
  }
  return hit;
}

bool SameCause(const Finding& a, const Finding& b) {
  return a.id == b.id || std::ranges::find_first_of(a.members, b.members, {}, &Finding::Member::id,
                                                    &Finding::Member::id) != a.members.end();
}

std::vector<Finding> GroupSymptoms(std::span<const Symptom> symptoms) {
  std::vector<Finding> findings;
  for (const Cause& cause : CausesOf(symptoms)) findings.push_back(FindingOf(cause));
  for (const Symptom& symptom : symptoms) {
    if (!symptom.known) continue;
    const Sample* best = &symptom.best();
    Finding& finding = findings.emplace_back(FindingOf({best, {{&symptom, best}}}));
    finding.id = symptom.id;
    finding.status = FindingStatus::kKnown;
    finding.link = symptom.link;
  }
  return findings;
}

}  // namespace tilefuzz
