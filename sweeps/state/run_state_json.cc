// A run's state as state.json holds it.
#include <nlohmann/json.hpp>

#include "ops/described/add_descriptions.h"
#include "ops/spec/read_case.h"
#include "sweeps/state/run_state.h"
#include "sweeps/state/run_state_migration.h"

namespace tilefuzz {
namespace {

constexpr int kStateFormat = 2;

Json ToJson(const SuiteState& suite) {
  Json json = {{"settings", ToJson(suite.settings)},
               {"hashes", suite.hashes},
               {"target", suite.target},
               {"target_version", suite.target_version},
               {"device_chip", suite.device_chip},
               {"ops", suite.ops},
               {"seed", suite.seed},
               {"first_cases", suite.first_cases},
               {"next_index", suite.next_index},
               {"searched", suite.searched},
               {"finished", suite.finished},
               {"trouble", suite.stop_reason},
               {"tally", ToJson(suite.tally)},
               {"symptoms", Json::array()},
               {"misses", Json::array()},
               {"fixed", Json::array()}};
  for (const Symptom& symptom : suite.symptoms) json["symptoms"].push_back(ToJson(symptom));
  for (const UnexpectedCase& miss : suite.misses) {
    json["misses"].push_back({{"index", miss.index},
                              {"case", miss.name},
                              {"reason", miss.reason},
                              {"outcome", NameOf(miss.outcome)},
                              {"lacks_op", miss.lacks_op}});
  }
  for (const FixedIssue& issue : suite.fixed) {
    json["fixed"].push_back({{"id", issue.id}, {"link", issue.link}, {"was", ToJson(issue.was)}});
  }
  return json;
}

SuiteState ReadSuiteState(const Field& field, int format) {
  SuiteState suite = {.target = field["target"].String(),
                      .target_version = field["target_version"].String(),
                      .device_chip = field["device_chip"].StringOr(""),
                      .next_index = field["next_index"].Count(),
                      .finished = field["finished"].Bool(),
                      .tally = ReadTally(field["tally"])};
  if (format > 1) {
    suite.seed = field["seed"].Integer(0, kSeedLimit - 1);
    suite.first_cases = field["first_cases"].String();
    suite.searched = field["searched"].Bool();
    suite.stop_reason = field["trouble"].String();
  }
  ReadSuiteSettings(field["settings"], format, "", {}, suite.settings);
  if (!suite.settings.budget.given()) field["settings"].Fail("has neither cases nor time");
  for (const auto& [setting, hash] : field["hashes"].Members()) {
    suite.hashes[setting] = hash.String();
  }
  for (const Field& op : field["ops"].Items()) suite.ops.emplace_back(ReadOp(op).name);
  for (const Field& symptom : field["symptoms"].Items()) {
    suite.symptoms.push_back(ReadSymptom(symptom));
  }
  for (const Field& miss : field["misses"].Items()) {
    const Field outcome = miss["outcome"];
    suite.misses.push_back({miss["index"].Count(), miss["case"].String(), miss["reason"].String(),
                            outcome.present() ? outcome.Enum<Outcome>() : Outcome::kPass,
                            miss.Has("lacks_op") && miss["lacks_op"].Bool()});
  }
  for (const Field& issue : field["fixed"].Items()) {
    suite.fixed.push_back(
        {issue["id"].String(), issue["link"].String(), ReadFailure(issue["was"])});
  }
  return suite;
}

}  // namespace

Json ToJson(const RunState& state) {
  Json json = {{"format", kStateFormat},           {"release", state.release},
               {"program", state.program},         {"seed", state.seed},
               {"shard_count", state.shard_count}, {"shards", state.shards}};
  if (Json all = AllDescriptions(); !all.empty()) json["descriptions"] = std::move(all);
  for (const SuiteState& suite : state.suites) json["suites"].push_back(ToJson(suite));
  return json;
}

absl::StatusOr<RunState> ParseRunState(std::string_view text) {
  return ReadJson(text, [](const Field& root) {
    const int format = root.CheckFormat(kStateFormat);
    if (root.Has("descriptions")) AddSavedDescriptions(root["descriptions"]);
    RunState state = {.release = root["release"].String(),
                      .program = root["program"].String(),
                      .seed = static_cast<uint64_t>(root["seed"].Integer(0, kSeedLimit - 1)),
                      .shard_count = static_cast<int>(root["shard_count"].Integer(1, Shard::kMost)),
                      .shards = {}};
    for (const Field& k : root["shards"].Items(1)) {
      state.shards.insert(static_cast<int>(k.Integer(1, state.shard_count)));
    }
    for (const Field& suite : root["suites"].Items(1)) {
      state.suites.push_back(ReadSuiteState(suite, format));
    }
    if (format == 1) MigrateFromFormat1(state);
    return state;
  });
}

}  // namespace tilefuzz
