#include "sweeps/state/merge.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tilefuzz {
namespace {

// The settings that decide which cases are tried and how they are judged. Files are compared by
// contents, since their paths differ between machines.
Json IdentityOf(const SuiteState& suite) {
  Json json = ToJson(suite.settings);
  for (const char* key : {"python", "ttnn", "ttsim", "timeout", "reset_command", "shrink",
                          "explain", "cases", "time"}) {
    json.erase(key);
  }
  for (const char* key : {"ops", "inject", "properties"}) {
    std::sort(json[key].begin(), json[key].end());
  }
  for (const auto& [setting, hash] : suite.hashes) json[setting] = Cat("contents ", hash);
  return json;
}

template <typename T>
absl::Status Same(std::string_view what, const T& a, const T& b) {
  if (a == b) return absl::OkStatus();
  return Invalid(what, " is ", ToJsonLine(b), ", not ", ToJsonLine(a));
}

absl::Status CheckSameRun(const RunState& a, const RunState& b) {
  RETURN_IF_ERROR(Same("the release of tilefuzz", a.release, b.release));
  RETURN_IF_ERROR(Same("the seed", a.seed, b.seed));
  RETURN_IF_ERROR(Same("the number of shards", a.shard_count, b.shard_count));
  RETURN_IF_ERROR(Same("the number of suites", a.suites.size(), b.suites.size()));
  for (size_t i = 0; i < a.suites.size(); ++i) {
    const SuiteState& x = a.suites[i];
    const SuiteState& y = b.suites[i];
    const std::string suite = a.suites.size() > 1 ? Cat("in ", x.settings.name, ", ") : "";
    const Json ours = IdentityOf(x);
    const Json theirs = IdentityOf(y);
    for (const auto& [key, value] : ours.items()) {
      if (x.hashes.contains(key) && y.hashes.contains(key) && value != theirs[key]) {
        return Invalid(suite, "the files of `", key, "` have changed");
      }
      RETURN_IF_ERROR(Same(Cat(suite, "`", key, "`"), value, theirs[key]));
    }
    if (x.target.empty() || y.target.empty()) continue;
    RETURN_IF_ERROR(Same(Cat(suite, "the target's version"), x.target_version, y.target_version));
    RETURN_IF_ERROR(Same(Cat(suite, "the device's chip"), x.device_chip, y.device_chip));
  }
  return absl::OkStatus();
}

void MergeSymptoms(std::vector<Symptom>& into, std::vector<Symptom> more) {
  for (Symptom& symptom : more) {
    const auto same = std::ranges::find_if(
        into, [&](const Symptom& x) { return x.IsOfKind(symptom.kind, symptom.known); });
    if (same != into.end()) {
      same->Merge(std::move(symptom));
    } else {
      into.push_back(std::move(symptom));
    }
  }
  std::ranges::sort(into, {}, &Symptom::first_case);
  // Past the limit, drop the latest, which an unsharded run would not have kept.
  while (into.size() > SuiteState::kMostSymptoms && !into.back().known) into.pop_back();
}

void MergeSuites(SuiteState& into, SuiteState other) {
  if (into.target.empty()) {
    into.target = other.target;
    into.target_version = other.target_version;
    into.device_chip = other.device_chip;
    into.ops = other.ops;
    into.first_cases = other.first_cases;
  }
  into.next_index = std::min(into.next_index, other.next_index);
  into.searched = into.searched && other.searched;
  into.finished = into.finished && other.finished;
  if (into.stop_reason.empty()) into.stop_reason = other.stop_reason;
  into.tally.Merge(other.tally);
  MergeSymptoms(into.symptoms, std::move(other.symptoms));
  std::ranges::move(other.misses, std::back_inserter(into.misses));
  // Each shard replays the cases that known issues hold.
  const auto key = [](const UnexpectedCase& miss) { return std::tie(miss.index, miss.name); };
  std::ranges::sort(into.misses, {}, key);
  into.misses.erase(std::ranges::unique(into.misses, {}, key).begin(), into.misses.end());
  into.misses.resize(std::min(into.misses.size(), SuiteState::kMostMisses));
  for (FixedIssue& issue : other.fixed) {
    if (std::ranges::count(into.fixed, issue.id, &FixedIssue::id) == 0) {
      into.fixed.push_back(std::move(issue));
    }
  }
}

}  // namespace

absl::Status PrepareResume(RunState& saved, const RunState& wanted) {
  if (saved.shards.size() > 1) return Invalid("it was merged; resume its shards, and merge again");
  RETURN_IF_ERROR(CheckSameRun(saved, wanted));
  RETURN_IF_ERROR(Same("the shard", *saved.shards.begin(), *wanted.shards.begin()));
  for (size_t i = 0; i < saved.suites.size(); ++i) {
    SuiteState& suite = saved.suites[i];
    const Suite& settings = wanted.suites[i].settings;
    // The last case tried is `shard_count` before the next one.
    const int64_t reached = suite.next_index - saved.shard_count + 1;
    if (settings.budget.cases && *settings.budget.cases < reached) {
      return Invalid("it has already reached ", reached, " cases, more than ",
                     *settings.budget.cases);
    }
    if (ToJson(settings) != ToJson(suite.settings)) suite.searched = suite.finished = false;
    suite.settings = settings;
  }
  return absl::OkStatus();
}

bool PassedSameCase(const RunState& run, size_t suite, const RunState& other, size_t other_suite,
                    int64_t index) {
  const auto drawing = [](const SuiteState& x) {
    Json json = IdentityOf(x);
    for (const char* key : {"name", "inject", "known"}) json.erase(key);
    json.update({{"target", x.target}, {"seed", x.seed}, {"first_cases", x.first_cases}});
    return json;
  };
  const SuiteState& ours = run.suites[suite];
  return run.release == other.release && drawing(ours) == drawing(other.suites[other_suite]) &&
         ours.tally.passed.Has(index);
}

absl::Status MergeShards(RunState& into, RunState other) {
  RETURN_IF_ERROR(CheckSameRun(into, other));
  for (size_t i = 0; i < into.suites.size(); ++i) {
    RETURN_IF_ERROR(Same("`cases`", ToJson(into.suites[i].settings)["cases"],
                         ToJson(other.suites[i].settings)["cases"]));
    RETURN_IF_ERROR(Same("the seed of a suite", into.suites[i].seed, other.suites[i].seed));
  }
  for (const int k : other.shards) {
    if (into.shards.contains(k)) {
      return Invalid("it holds shard ", k, "/", into.shard_count, ", which would count twice");
    }
  }
  into.shards.merge(other.shards);
  for (size_t i = 0; i < into.suites.size(); ++i) {
    MergeSuites(into.suites[i], std::move(other.suites[i]));
  }
  return absl::OkStatus();
}

}  // namespace tilefuzz
