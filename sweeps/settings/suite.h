// The settings of a run: one or more suites, each a stream of cases on one target. Flags alone make
// a run of one suite. docs/runs.md describes them.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.h"
#include "generators/generator.h"
#include "properties/verdict.h"
#include "sweeps/settings/target_choice.h"

namespace tilefuzz {

// The search ends at whichever limit comes first. `cases` is the total over all run shards; `time`
// is per run shard.
struct Budget {
  std::optional<int64_t> cases;
  std::optional<std::chrono::milliseconds> time;

  bool given() const { return cases || time; }
};

struct Suite {
  std::string name;
  std::vector<std::string> corpus;  // Saved cases, which are replayed in place of drawn ones.
  std::vector<std::string> ops;
  std::string where;
  std::vector<std::string> around;
  std::vector<std::string> vary;        // The sizes that may vary around them, each as NAME=SIZE.
  std::optional<int64_t> max_elements;  // See MaxElements.
  bool shapes_only = false;
  bool steering = true;
  std::string chip;  // If empty, the default, or a saved case's own.

  TargetChoice target;
  std::vector<std::string> properties;  // If empty, all.
  std::vector<std::string> known;       // As LoadKnownIssues takes them.
  bool shrink = true;
  bool explain = true;

  Budget budget;
  int64_t weight = 1;  // Its share of the sweep's budget, if it has none of its own.
};

// `max_elements`, or its default, which is larger with `around`.
int64_t MaxElements(const Suite& suite);

// Run shard k of n takes the cases whose index mod n is k - 1.
struct Shard {
  static constexpr int kMost = 100'000;

  int k = 1;
  int n = 1;
};

// "90s", "5m", "1h30m", or a number of seconds.
absl::StatusOr<std::chrono::milliseconds> ParseDuration(const std::string& text);
// "3/8".
absl::StatusOr<Shard> ParseShard(const std::string& text);

// Replaces the settings that the object names, and checks that it has no other keys than those and
// `more_keys`. `format` is that of the file, and paths are relative to `folder`.
void ReadSuiteSettings(const Field& object, int format, const std::filesystem::path& folder,
                       std::initializer_list<std::string_view> more_keys, Suite& suite);
Json ToJson(const Suite& suite);

absl::StatusOr<PropertySet> PropertiesNamed(const std::vector<std::string>& names);

// The flags that make `replay` judge a case as the suite did, each after a space.
std::string ReplayFlags(const Suite& suite);

}  // namespace tilefuzz
