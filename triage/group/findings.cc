#include "triage/group/findings.h"

#include <algorithm>

#include "core/count.h"
#include "properties/headline.h"
#include "triage/group/causes.h"

namespace tilefuzz {
namespace {

Finding::Member MemberOf(const Symptom& symptom, const Sample& sample, bool has_scope) {
  Finding::Member member = {symptom.id,    symptom.count, symptom.first_case(),
                            sample.best(), symptom.ops,   symptom.scope};
  if (!has_scope) member.scope.conditions.clear();
  for (const Symptom::Occurrence& occurrence : symptom.occurrences) {
    if (!(has_scope && occurrence.in_scope) && !occurrence.case_id.empty())
      member.unscoped_ids.insert(occurrence.case_id);
  }
  return member;
}

// A chip file may be gone by the time that a run is read.
Chip ChipOrDefault(const Case& c) { return LoadChip(c.chip).value_or(DefaultChip()); }

Finding FindingOf(const Cause& cause) {
  const Sample& best = *cause.best;
  const Symptom& first = *cause.members[0].symptom;
  Finding finding = {.id = first.finding_id.empty() ? first.id : first.finding_id,
                     .first_case = first.first_case(),
                     .best = best.root(),
                     .effects = best.effects()};
  if (const Explanation* rule = RuleOf(cause)) finding.rule = *rule;
  if (best.diagnosis) {
    finding.confirmation = best.diagnosis->confirmation;
    finding.cut_short = best.diagnosis->cut_short;
    finding.at_real_size = best.diagnosis->realistic;
    finding.earlier_releases = best.diagnosis->earlier_releases;
  }
  // A saved scope may come from a rule that was dropped when the run was read.
  const bool has_scope = !finding.rule || finding.rule->has_rule();
  for (const auto& [symptom, sample] : cause.members) {
    AddTo(finding.count, symptom->count);
    finding.members.push_back(MemberOf(*symptom, *sample, has_scope));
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

Harm Finding::harm() const { return HarmOf(best.c, ChipOrDefault(best.c), best.verdict); }

std::string Finding::title() const {
  if (status == FindingStatus::kFixed)
    return Cat(op(), " no longer breaks ", *best.verdict.property);
  return HeadlineOf(best.c, ChipOrDefault(best.c), best.verdict);
}

std::string Finding::why_unusual() const {
  return WhyUnusual(best.c, ChipOrDefault(best.c), best.verdict.step);
}

std::string DescribeEarlierReleases(const Finding& finding) {
  std::vector<std::string> parts;
  parts.reserve(finding.earlier_releases.size());
  for (const auto& [release, outcome] : finding.earlier_releases)
    parts.push_back(Cat(DescribeOutcome(outcome), " on ", release));
  return parts.empty() ? "" : Cat("Of earlier releases, it ", Join(parts, ", and "), ".");
}

BugMatch MatchFindings(const Finding& a, const Finding& b, bool by_rules) {
  const auto observed = [by_rules](const Finding& x) {
    return Observed{x.best, x.effects, by_rules && x.rule ? &*x.rule : nullptr};
  };
  BugMatch best = MatchBugs(observed(a), observed(b));
  // A root may lie in another op than the failures that led to it.
  for (const Finding::Member& x : a.members) {
    for (const Finding::Member& y : b.members) {
      const BugMatch match = MatchBugs({x.best}, {y.best});
      if (match == BugMatch::kSame || !a.effects || !b.effects) best = std::max(best, match);
    }
  }
  return best;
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
