#include "sweeps/settings/sweep_file.h"

#include <algorithm>
#include <random>
#include <utility>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "core/file.h"
#include "device_model/faults.h"
#include "targets/target_names.h"
#include "targets/worker/ttnn_releases.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostSuites = 1000;
constexpr std::chrono::seconds kDefaultTime(10);

void CheckSourceOfCases(const Field& settings, const Suite& suite) {
  if (suite.corpus.empty() || suite.around.empty()) return;
  settings[settings.Has("around") ? "around" : "corpus"].Fail(
      "a suite that replays a corpus draws no cases around others");
}

// Takes weight / weights of what is left, so that the shares add up exactly.
int64_t TakeShare(int64_t& left, int64_t weight, int64_t weights) {
  const int64_t share = left / weights * weight + left % weights * weight / weights;
  left -= share;
  return share;
}

}  // namespace

void CheckNames(const Field& settings) {
  if (const std::string chip = settings["chip"].StringOr("");
      !chip.empty() && !HasExtension(chip, ".json")) {
    settings["chip"].Checked(LoadChip(chip));
  }
  const absl::Status named = CheckTargetName(settings["target"].StringOr("model"));
  if (!named.ok()) settings["target"].Fail(MessageOf(named));
  if (const std::string release = settings["ttnn"].StringOr(""); !release.empty()) {
    const absl::Status spelled = CheckTtnnRelease(release);
    if (!spelled.ok()) settings["ttnn"].Fail(MessageOf(spelled));
  }
  settings["inject"].Checked(Faults::FromNames(settings["inject"].Strings()));
}

uint64_t SeedFrom(SeedSource source) {
  if (source == SeedSource::kRandom) return std::random_device()();
  return std::stoull(absl::FormatTime("%Y%m%d", absl::Now(), absl::UTCTimeZone()));
}

absl::StatusOr<Sweep> ParseSweep(std::string_view text, const std::filesystem::path& folder,
                                 Suite defaults) {
  return ReadJson(text, [&](const Field& root) {
    if (root["steps"].present()) root.Fail("this is a case, not a sweep; `replay` checks cases");
    const int format = root.CheckFormat(kSweepFormat);
    ReadSuiteSettings(root, format, folder, {"$schema", "format", "seed", "suites"}, defaults);
    CheckNames(root);
    Sweep sweep = {.budget = std::exchange(defaults.budget, {}), .suites = {defaults}};
    if (const Field seed = root["seed"]; seed.is_string()) {
      sweep.seed_source = seed.Enum<SeedSource>();
      sweep.seed = SeedFrom(*sweep.seed_source);
    } else if (seed.present()) {
      sweep.seed = seed.Integer(0, kSeedLimit - 1);
    }
    if (!root["suites"].present()) {
      CheckSourceOfCases(root, defaults);
      return sweep;
    }
    sweep.suites.clear();
    for (const Field& field : root["suites"].Items(1, kMostSuites)) {
      defaults.name = Cat("suite-", sweep.suites.size() + 1);
      Suite suite = defaults;
      ReadSuiteSettings(field, format, folder, {}, suite);
      CheckNames(field);
      CheckSourceOfCases(field, suite);
      if (std::ranges::count(sweep.suites, suite.name, &Suite::name) > 0) {
        field["name"].Fail(Cat('"', suite.name, "\" is the name of an earlier suite"));
      }
      sweep.suites.push_back(std::move(suite));
    }
    return sweep;
  });
}

absl::StatusOr<Sweep> LoadSweep(const std::filesystem::path& path, const Suite& defaults) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  absl::StatusOr<Sweep> sweep = ParseSweep(text, path.parent_path(), defaults);
  RETURN_IF_ERROR(Within(path.string(), sweep.status()));
  return sweep;
}

std::optional<std::chrono::milliseconds> TimeLimitOf(const Sweep& sweep) {
  std::chrono::milliseconds limit = sweep.budget.time.value_or(std::chrono::milliseconds(0));
  for (const Suite& suite : sweep.suites) {
    if (suite.budget.time) {
      limit += *suite.budget.time;
    } else if (suite.corpus.empty() && !sweep.budget.time) {
      return std::nullopt;
    }
  }
  // The clock counts nanoseconds in 64 bits.
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(10);
  return limit.count() > 0 ? std::optional(std::min(limit, kLongest)) : std::nullopt;
}

void ShareBudget(Sweep& sweep, std::span<const int64_t> saved_cases) {
  Budget left = sweep.budget.given() ? sweep.budget : Budget{.time = kDefaultTime};
  int64_t weights = 0;
  for (size_t i = 0; i < sweep.suites.size(); ++i) {
    Suite& suite = sweep.suites[i];
    if (suite.corpus.empty()) {
      weights += suite.budget.given() ? 0 : suite.weight;
      continue;
    }
    suite.budget = {.cases = saved_cases[i]};
    if (left.cases) *left.cases -= std::min(saved_cases[i], *left.cases);
  }
  int64_t milliseconds = left.time ? left.time->count() : 0;
  for (Suite& suite : sweep.suites) {
    if (suite.budget.given()) continue;
    if (left.cases) suite.budget.cases = TakeShare(*left.cases, suite.weight, weights);
    if (left.time) {
      suite.budget.time = std::chrono::milliseconds(
          std::max<int64_t>(TakeShare(milliseconds, suite.weight, weights), 1));
    }
    weights -= suite.weight;
  }
}

}  // namespace tilefuzz
