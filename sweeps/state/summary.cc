#include "sweeps/state/summary.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sweeps/state/call_table.h"
#include "sweeps/state/inconclusive.h"

namespace tilefuzz {
namespace {

constexpr int kSummaryFormat = 1;

Json RuleToJson(const Finding& finding) {
  Json json = ToJson(*finding.rule);
  const size_t branches = finding.rule->branches.size();
  for (size_t i = 0; i < branches; ++i) {
    json["branches"][i].erase("case");
    json["branches"][i]["path"] = branches > 1 ? finding.branch_path(i) : finding.path();
  }
  return json;
}

Json MembersToJson(const Finding& finding) {
  Json members = Json::array();
  for (const Finding::Member& member : finding.members) {
    members.push_back({{"id", member.id},
                       {"op", FailingOp(member.best)},
                       {"property", NameOf(*member.best.verdict.property)},
                       {"count", member.count},
                       {"first_case", member.first_case},
                       {"path", finding.path_of(member)}});
  }
  return members;
}

Json ToJson(const Finding& finding, const SuiteState& suite) {
  Json json = {{"id", finding.id},
               {"op", finding.op()},
               {"property", NameOf(*finding.best.verdict.property)},
               {"status", NameOf(finding.status)},
               {"count", finding.count},
               {"first_case", finding.count > 0 ? Json(finding.first_case) : Json()},
               {"path", finding.path()},
               {"target", suite.target},
               {"message", finding.best.verdict.FullMessage()},
               {"reproduces", NameOf(finding.confirmation.reproduces)},
               {"ops", finding.ops()}};
  if (!suite.settings.name.empty()) json["suite"] = suite.settings.name;
  if (!finding.saved_case.empty()) json["saved_case"] = finding.saved_case;
  json["title"] = finding.title();
  json["harm"] = NameOf(finding.harm());
  for (const auto& [release, outcome] : finding.earlier_releases)
    json["earlier_releases"][release] = NameOf(outcome);
  if (finding.at_real_size) json["real_size_path"] = finding.real_size_path();
  if (!finding.link.empty()) json["link"] = finding.link;
  if (!finding.confirmation.earlier.empty()) json["sequence_path"] = finding.sequence_path();
  if (finding.rule) {
    if (finding.rule->has_rule()) json["condition"] = finding.rule->condition;
    json["explanation"] = RuleToJson(finding);
  }
  json["members"] = MembersToJson(finding);
  return json;
}

void AddSuites(const RunState& state, Json& json) {
  json["missed"] = Json::array();
  for (const SuiteState& suite : state.suites) {
    const Json counts = CountsToJson(suite.tally);
    json["suites"].push_back({{"name", suite.settings.name},
                              {"target", suite.target},
                              {"target_version", suite.target_version},
                              {"faults", suite.settings.target.faults},
                              {"cases", counts["cases"]},
                              {"seconds", counts["seconds"]},
                              {"outcomes", counts["outcomes"]},
                              {"values_by_op", counts["values_by_op"]}});
    for (const UnexpectedCase& miss : suite.misses) {
      json["missed"].push_back({{"case", miss.name}, {"reason", miss.reason}});
    }
  }
}

}  // namespace

std::vector<std::string> OpsOf(const RunState& state) {
  std::vector<std::string> ops;
  for (const std::string_view op : OpNames()) {
    const auto drew = [&](const SuiteState& suite) {
      return std::ranges::count(suite.ops, op) > 0;
    };
    if (std::ranges::any_of(state.suites, drew)) ops.emplace_back(op);
  }
  return ops;
}

Json SummaryOf(const RunState& state, std::span<const Finding> findings) {
  const SuiteState& first = state.suites[0];
  Json json = {{"format", kSummaryFormat},
               {"target", first.target},
               {"target_version", first.target_version},
               {"faults", first.settings.target.faults},
               {"seed", state.seed},
               {"finished", state.finished()},
               {"shard_count", state.shard_count},
               {"shards", state.shards}};
  const Tally total = state.Total();
  json.update(CountsToJson(total));
  json["inconclusive"] = InconclusiveReasons(state);
  json["never_reached"] = OpsNotReached(state);
  json["findings"] = Json::array();
  for (const Finding& finding : findings) {
    json["findings"].push_back(ToJson(finding, state.suites[finding.suite]));
  }
  for (const CallRow& row : CallTableOf(state, findings)) json["calls"].push_back(ToJson(row));
  AddSuites(state, json);
  const std::vector<std::string> ops = OpsOf(state);
  for (const std::string& op : ops) {
    const OpEvidence calls = total.evidence.Of(op);
    json["calls_by_op"][op] = {
        {"valid", calls.offered}, {"accepted", calls.accepted}, {"judged", calls.judged}};
  }
  json["never_passed"] = total.coverage.Gaps(ops);
  json["coverage"] = SummariseCoverage(total.coverage, ops);
  return json;
}

}  // namespace tilefuzz
