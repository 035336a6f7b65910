// A baseline: cases, each with what it did on one target. docs/ci.md describes the file.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/status.h"
#include "properties/verdict.h"

namespace tilefuzz {

// What a case did. It holds nothing that varies from run to run.
struct Behaviour {
  struct Output {
    DType dtype = DType::kBfloat16;
    Layout layout = Layout::kTile;
    MemoryConfig memory;

    friend bool operator==(const Output&, const Output&) = default;
  };

  Outcome outcome = Outcome::kPass;
  int step = 0;
  std::optional<Property> property;
  std::string message;  // A failure's message, reduced by StableWords.
  bool judged_values = false;
  std::optional<Output> output;  // Set for a pass, if the target describes its output.
};

Behaviour BehaviourOf(const Verdict& verdict);

// "shape broke", "refused", "pass".
std::string ToString(const Behaviour& behaviour);

struct BaselineRecord {
  Behaviour behaviour;
  std::vector<std::string> properties;  // Those checked; empty means all.
  // Stored only with a file's first case, so that a new release changes few lines.
  std::string target;
  std::string version;
};

// The case's line in the file, without the newline.
std::string BaselineLine(Case c, const BaselineRecord& record);

// Nothing if the case is not from a baseline.
absl::StatusOr<std::optional<BaselineRecord>> BaselineRecordOf(const Case& c);

// The first three are regressions.
enum class BaselineChange : uint8_t {
  kBroke,
  kNowRefused,
  kOutputChanged,
  kNotChecked,
  kFixed,
  kNowAccepted,
  kEndsOtherwise,  // Still not passing, in a different way that is no worse.
  kNone,
};

constexpr std::array<std::string_view, 8> EnumNames(BaselineChange) {
  return {"broke", "now_refused",  "output_changed", "not_checked",
          "fixed", "now_accepted", "ends_otherwise", "none"};
}

// With `wants_values`, values that were judged then must be judged now.
BaselineChange ChangeSince(const Behaviour& before, const Verdict& verdict, bool wants_values);

}  // namespace tilefuzz
