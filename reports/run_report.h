// The content that the HTML, JUnit and Markdown reports share. The text here is raw: each report
// escapes it in its own way.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sweeps/state/run_state.h"

namespace tilefuzz {

struct RunReport {
  const RunState& state;
  std::span<const Finding> findings;  // As FindingsOf gives them.
  std::filesystem::path folder;       // Of the run, for the commands that replay its findings.
};

// "2 new findings, 1 known on model".
std::string HeadlineOf(const RunReport& run);
// Warnings that limit what the run shows: it was cut short, had errors, and so on.
std::vector<std::string> WarningsOf(const RunState& state);
// "model 0.1.0, blackhole_p150, injected: a, b".
std::string TargetOf(const SuiteState& suite);

// A finding in words, each part of bounded length. Those that do not apply are empty.
struct FindingText {
  std::string title;       // "mean computes wrong values".
  std::string occurrence;  // "327 failures, first at case 14".
  std::string target;
  std::string call;
  std::string message;
  std::string rule;
  std::string evidence;
  std::string workaround;
  std::string why_unusual;
  std::string earlier_releases;
  std::string caveat;
  std::string replay;
  std::string link;
};

FindingText TextOf(const RunReport& run, const Finding& finding);

// What the suites that share a target have checked. Each target is counted separately.
struct TargetCoverage {
  std::string target;
  std::vector<std::string> ops;
  Tally tally;
  PairReport pairs;
  // On the device model: the plan variants of these ops' families that never ran.
  std::vector<std::string> idle_variants;
};

std::vector<TargetCoverage> CoverageByTarget(const RunState& state);

// "14,310 pairs of traits were checked with values; 1,529 were never reached."
std::string DescribePairs(const TargetCoverage& coverage);
// "1,204 passed, 3 failed", or "never tried".
std::string DescribeFates(const Coverage::Counts& counts);

// Only these may be made clickable: others could run a script, or open a local file.
bool IsWebLink(std::string_view link);
// The start of the text, and how much was left out.
std::string Clipped(std::string_view text, size_t max_bytes);

inline constexpr size_t kMaxLineBytes = 300;
inline constexpr size_t kMaxBlockBytes = 4000;

}  // namespace tilefuzz
