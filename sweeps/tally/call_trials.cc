#include "sweeps/tally/call_trials.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ops/spec/call_note.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostRandomFailuresOfCall = 8;

// Keeps the state from growing with the length of the run.
void DropRepeatedFailures(CallTrials& call) {
  std::vector<std::string> seen;
  for (auto entry = call.trials.begin(); entry != call.trials.end();) {
    const CallTrial& trial = entry->second;
    const bool is_random = trial.change.empty();
    const bool drops = is_random && (seen.size() == kMostRandomFailuresOfCall ||
                                     std::ranges::count(seen, trial.symptom) > 0);
    if (is_random && !drops) seen.push_back(trial.symptom);
    entry = drops ? call.trials.erase(entry) : std::next(entry);
  }
}

}  // namespace

void AddTrial(TrialsByCall& calls, int64_t index, const Case& c, const Verdict& verdict,
              const std::string& symptom) {
  const CallNote note = CallNoteOf(c);
  if (note.change.empty() && !verdict.failed()) return;
  CallTrials& call = calls[note.of];
  // Around writes the source as "around NAME (SOURCE): CHANGES".
  const size_t changes = c.source.rfind(": ");
  if (note.change == kNoChange) {
    const size_t open = c.source.find(" (", note.of.size());
    if (open < changes) call.source = c.source.substr(open + 2, changes - open - 3);
    Case without_data = c;
    without_data.shapes_only = true;
    call.text = ToString(without_data);
  }
  call.trials[index] = {
      note.change,     note.change.empty() ? c.source.substr(changes + 2) : note.to,
      verdict.outcome, verdict.judged_values(),
      verdict.message, symptom};
  DropRepeatedFailures(call);
}

void Merge(TrialsByCall& calls, const TrialsByCall& more) {
  for (const auto& [name, other] : more) {
    CallTrials& call = calls[name];
    if (call.text.empty()) call.source = other.source;
    if (call.text.empty()) call.text = other.text;
    call.trials.insert(other.trials.begin(), other.trials.end());
    DropRepeatedFailures(call);
  }
}

Json ToJson(const TrialsByCall& calls) {
  // A list, since a network may have more calls than an object may have keys.
  Json json = Json::array();
  for (const auto& [name, call] : calls) {
    Json trials = Json::array();
    for (const auto& [index, trial] : call.trials) {
      trials.push_back({{"index", index},
                        {"change", trial.change},
                        {"to", trial.to},
                        {"outcome", NameOf(trial.outcome)},
                        {"judged_values", trial.judged_values},
                        {"message", trial.message},
                        {"symptom", trial.symptom}});
    }
    json.push_back({{"name", name},
                    {"source", call.source},
                    {"text", call.text},
                    {"trials", std::move(trials)}});
  }
  return json;
}

TrialsByCall ReadTrialsByCall(const Field& field) {
  TrialsByCall calls;
  for (const Field& entry : field.Items()) {
    CallTrials& call =
        calls[entry["name"].String()] = {entry["source"].String(), entry["text"].String()};
    for (const Field& trial : entry["trials"].Items(1)) {
      call.trials[trial["index"].Count()] = {
          trial["change"].String(),         trial["to"].String(),
          trial["outcome"].Enum<Outcome>(), trial["judged_values"].Bool(),
          trial["message"].String(),        trial["symptom"].String()};
    }
  }
  return calls;
}

}  // namespace tilefuzz
