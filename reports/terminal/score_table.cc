#include "reports/terminal/score_table.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"

namespace tilefuzz {
namespace {

constexpr int kScoreFormat = 1;
constexpr int64_t kSoon = 1000;  // Cases.

std::string Effort(const Trial& trial) {
  if (!trial.found) return absl::StrFormat("%9s %7s", "missed", "");
  return absl::StrFormat("%9s %7.2f", WithCommas(trial.cases), trial.seconds);
}

Json TrialToJson(const Trial& trial) {
  Json json = {{"seed", trial.seed},
               {"found", trial.found.has_value()},
               {"cases", trial.cases},
               {"seconds", std::round(trial.seconds * 1000) / 1000}};
  if (!trial.found) return json;
  json["property"] = NameOf(*trial.found->verdict.property);
  json["op"] = FailingOp(*trial.found);
  json["steps"] = trial.found->c.steps.size();
  json["elements"] = LargestTensor(trial.found->c);
  return json;
}

// The median trial's figures, and then each trial's.
Json TrialsToJson(const std::vector<Trial>& trials) {
  Json json = TrialToJson(MedianOf(trials));
  for (const Trial& trial : trials) json["trials"].push_back(TrialToJson(trial));
  return json;
}

// Whether every seed ended on one op, with at most twice the elements of the smallest.
bool ShrinksAlike(const FaultScore& score) {
  const std::vector<Trial>& trials = score.trials.at(Approach::kTilefuzz);
  if (!std::ranges::all_of(trials, [](const Trial& trial) { return trial.found.has_value(); })) {
    return false;
  }
  const auto elements = [](const Trial& trial) {
    return std::max<int64_t>(LargestTensor(trial.found->c), 1);
  };
  const Trial& smallest = *std::ranges::min_element(trials, {}, elements);
  return std::ranges::all_of(trials, [&](const Trial& trial) {
    return FailingOp(*trial.found) == FailingOp(*smallest.found) &&
           elements(trial) <= 2 * elements(smallest);
  });
}

}  // namespace

std::string ScoreHeading(bool with_baselines) {
  std::string text = absl::StrFormat("%-33s %9s %7s %10s  %-19s", "fault", "cases", "seconds",
                                     "shrunk to", "property");
  if (with_baselines)
    text += absl::StrFormat(" %9s %7s %9s %7s", "sweep", "seconds", "uniform", "seconds");
  return text + "\n";
}

std::string ScoreRow(const FaultScore& score) {
  const Trial& ours = MedianOf(score.trials.at(Approach::kTilefuzz));
  std::string text = absl::StrFormat("%-33s %s %10s  %-19s", score.fault, Effort(ours),
                                     ours.found ? WithCommas(LargestTensor(ours.found->c)) : "",
                                     ours.found ? Cat(*ours.found->verdict.property) : "");
  for (const auto& [approach, trials] : score.trials) {
    if (approach != Approach::kTilefuzz) text += Cat(" ", Effort(MedianOf(trials)));
  }
  return text.substr(0, text.find_last_not_of(' ') + 1) + "\n";
}

std::string ScoreTotals(const std::vector<FaultScore>& scores, int64_t cap) {
  std::map<Approach, std::vector<int64_t>> finds;
  for (const FaultScore& score : scores) {
    for (const auto& [approach, trials] : score.trials) {
      std::vector<int64_t>& cases = finds[approach];
      if (const Trial& median = MedianOf(trials); median.found) cases.push_back(median.cases);
    }
  }
  std::string text;
  for (const auto& [approach, cases] : finds) {
    text += Cat(approach, " found ", cases.size(), " of ", scores.size(), " faults within ",
                WithCommas(cap), " cases");
    if (cap > kSoon) {
      text += Cat(", and ", std::ranges::count_if(cases, [](int64_t n) { return n <= kSoon; }),
                  " within ", WithCommas(kSoon));
    }
    text += "\n";
  }
  return Cat(text, std::ranges::count_if(scores, ShrinksAlike), " of ", scores.size(),
             " faults shrank alike on every seed: to one op, and sizes within a factor of two\n");
}

Json ScoresToJson(const std::vector<FaultScore>& scores, int64_t cap) {
  Json json = {
      {"format", kScoreFormat}, {"target", "model"}, {"cap", cap}, {"faults", Json::array()}};
  for (const FaultScore& score : scores) {
    Json row = {{"name", score.fault}, {"shrinks_alike", ShrinksAlike(score)}};
    for (const auto& [approach, trials] : score.trials) {
      if (approach == Approach::kTilefuzz) {
        row.update(TrialsToJson(trials));
      } else {
        row["baselines"][Cat(approach)] = TrialsToJson(trials);
      }
    }
    json["faults"].push_back(std::move(row));
  }
  return json;
}

}  // namespace tilefuzz
