#include "sweeps/findings.h"

#include <algorithm>

namespace tilefuzz {

std::vector<std::string> Finding::ops() const {
  std::vector<std::string> hit = {op()};
  for (const Member& member : members) {
    const std::string& other = FailingOp(member.best);
    if (std::ranges::count(hit, other) == 0) hit.push_back(other);
  }
  return hit;
}

bool SameCause(const Finding& a, const Finding& b) {
  return a.id == b.id || std::ranges::find_first_of(a.members, b.members, {}, &Finding::Member::id,
                                                    &Finding::Member::id) != a.members.end();
}

std::vector<Finding> GroupSymptoms(std::span<const Symptom> symptoms) {
  std::vector<Finding> findings;
  for (const Symptom& symptom : symptoms) {
    const Sample& best = symptom.best();
    Finding& finding = findings.emplace_back(
        Finding{.id = symptom.id,
                .status = symptom.known ? FindingStatus::kKnown : FindingStatus::kNew,
                .link = symptom.link,
                .count = symptom.count,
                .first_case = symptom.first_case(),
                .best = best.best(),
                .members = {{symptom.id, symptom.count, symptom.first_case(), best.best(),
                             symptom.cover}}});
    if (!best.diagnosis) continue;
    finding.confirmation = best.diagnosis->confirmation;
    finding.rule = best.diagnosis->rule;
  }
  return findings;
}

}  // namespace tilefuzz
