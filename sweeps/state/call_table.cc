#include "sweeps/state/call_table.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ops/spec/call_note.h"
#include "properties/stable_words.h"

namespace tilefuzz {
namespace {

const Finding* FindingWith(const std::string& kind, const SuiteState& suite,
                           std::span<const Finding> findings) {
  const auto symptom = std::ranges::find(suite.symptoms, kind, &Symptom::kind);
  if (symptom == suite.symptoms.end()) return nullptr;
  const auto finding = std::ranges::find_if(findings, [&](const Finding& x) {
    return std::ranges::count(x.members, symptom->id, &Finding::Member::id) > 0;
  });
  return finding == findings.end() ? nullptr : &*finding;
}

void AddChange(CallChanges changed, std::vector<CallChanges>& column) {
  const auto same = std::ranges::find_if(column, [&](const CallChanges& x) {
    return !x.change.empty() && x.change == changed.change && x.outcome == changed.outcome &&
           x.finding == changed.finding &&
           (x.finding != nullptr || StableWords(x.message) == StableWords(changed.message));
  });
  if (same == column.end()) {
    column.push_back(std::move(changed));
  } else {
    same->values.push_back(changed.values[0]);
  }
}

CallRow RowOf(const std::string& name, const CallTrials& call, const SuiteState& suite,
              std::span<const Finding> findings) {
  CallRow row = {name, call.source, call.text, suite.target};
  for (const auto& [index, trial] : call.trials) {
    CallChanges changed = {trial.change,
                           {trial.to},
                           trial.outcome,
                           trial.message,
                           FindingWith(trial.symptom, suite, findings)};
    const auto is_listed = [&](const CallChanges& x) { return x.finding == changed.finding; };
    if (trial.change == kNoChange) {
      row.today = std::move(changed);
      row.judged_values = trial.judged_values;
    } else if (trial.outcome == Outcome::kPass) {
      AddChange(std::move(changed), row.safe);
    } else if (!trial.change.empty() || (std::ranges::none_of(row.breaks, is_listed) &&
                                         !(row.today && is_listed(*row.today)))) {
      AddChange(std::move(changed), row.breaks);
    }
  }
  return row;
}

Json ResultToJson(const CallChanges& changed) {
  Json json = {{"outcome", NameOf(changed.outcome)}, {"message", changed.message}};
  if (changed.finding != nullptr) json["finding"] = changed.finding->id;
  return json;
}

}  // namespace

std::string CallChanges::Text() const {
  return Cat(change, change.empty() ? "" : " ", Join(values));
}

std::vector<CallRow> CallTableOf(const RunState& state, std::span<const Finding> findings) {
  std::vector<CallRow> rows;
  for (const SuiteState& suite : state.suites) {
    std::multimap<int64_t, CallRow> by_first_case;
    for (const auto& [name, call] : suite.tally.calls)
      by_first_case.emplace(call.trials.begin()->first, RowOf(name, call, suite, findings));
    for (auto& [first_case, row] : by_first_case) rows.push_back(std::move(row));
  }
  return rows;
}

Json ToJson(const CallRow& row) {
  Json json = {{"name", row.name},
               {"source", row.source},
               {"target", row.target},
               {"today", row.today ? ResultToJson(*row.today) : Json()},
               {"values_checked", row.judged_values},
               {"safe", Json::object()},
               {"breaks", Json::array()}};
  for (const CallChanges& changed : row.safe) json["safe"][changed.change] = changed.values;
  for (const CallChanges& changed : row.breaks) {
    Json entry = {{"change", changed.change}, {"values", changed.values}};
    entry.update(ResultToJson(changed));
    json["breaks"].push_back(std::move(entry));
  }
  return json;
}

}  // namespace tilefuzz
