// A sweep file: the suites of a run, and the budget that they share.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "sweeps/settings/suite.h"

namespace tilefuzz {

inline constexpr int kSweepFormat = 2;
inline constexpr uint64_t kDefaultSeed = 1;

// Where the seed comes from if it is not a number. The date is UTC's, as in 20270131.
enum class SeedSource : uint8_t { kRandom, kDate };

constexpr std::array<std::string_view, 2> EnumNames(SeedSource) { return {"random", "date"}; }

struct Sweep {
  uint64_t seed = kDefaultSeed;
  // If set, a resumed run keeps its saved seed.
  std::optional<SeedSource> seed_source;
  Budget budget;
  std::vector<Suite> suites = {Suite()};
};

uint64_t SeedFrom(SeedSource source);

// Of a chip, a target, a release and faults. They are checked again after flags are applied, but
// only here can the error name the field.
void CheckNames(const Field& settings);

// It overrides `defaults`. Paths in it are relative to `folder`.
absl::StatusOr<Sweep> ParseSweep(std::string_view text, const std::filesystem::path& folder,
                                 Suite defaults = {});
absl::StatusOr<Sweep> LoadSweep(const std::filesystem::path& path, const Suite& defaults = {});

// For the whole command. None unless the user has given a time to the sweep, or to each suite that
// draws cases.
std::optional<std::chrono::milliseconds> TimeLimitOf(const Sweep& sweep);

// Gives each suite a budget. A corpus suite always gets one case per saved case (`saved_cases`, by
// suite). The rest is divided by weight among the suites with no budget of their own.
void ShareBudget(Sweep& sweep, std::span<const int64_t> saved_cases);

}  // namespace tilefuzz
