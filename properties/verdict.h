// What checking a case concludes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/case.h"
#include "properties/compare/wrong_map.h"
#include "targets/target.h"

namespace tilefuzz {

// Where several break, the first in this order is reported. The two functions below rely on it too.
enum class Property : uint8_t {
  kNoCrash,
  kTerminates,
  kRefusesInvalid,
  kFits,
  kAcceptsValid,
  kRoundTrip,
  kShape,
  kSpec,
  kMemorySafe,
  kValues,
  kPaddingIndependent,
  kCacheIndependent,
  kPreallocationIndependent,
  kPlacementIndependent,
  kConfigIndependent,
};

constexpr std::array<std::string_view, 15> EnumNames(Property) {
  return {"no_crash",
          "terminates",
          "refuses_invalid",
          "fits",
          "accepts_valid",
          "round_trip",
          "shape",
          "spec",
          "memory_safe",
          "values",
          "padding_independent",
          "cache_independent",
          "preallocation_independent",
          "placement_independent",
          "config_independent"};
}

// It runs the case again with one thing changed. Such properties come last.
inline bool IsCheckedByRerun(Property property) { return property > Property::kValues; }
// A kernel breaks it, and not the op's host code.
inline bool IsBrokenByKernel(Property property) {
  return property == Property::kTerminates || property >= Property::kMemorySafe;
}

// When it holds, in a line.
std::string_view SummaryOf(Property property);

class PropertySet {
 public:
  static PropertySet All() { return PropertySet(~0U); }
  PropertySet() = default;

  bool Has(Property property) const { return (bits_ & Bit(property)) != 0; }
  bool empty() const { return bits_ == 0; }
  void Add(Property property) { bits_ |= Bit(property); }
  void Remove(Property property) { bits_ &= ~Bit(property); }
  void RemoveReruns() { bits_ &= 2 * Bit(Property::kValues) - 1; }
  std::vector<std::string_view> Names() const;

 private:
  explicit PropertySet(uint32_t bits) : bits_(bits) {}
  static uint32_t Bit(Property property) { return 1U << static_cast<int>(property); }

  uint32_t bits_ = 0;
};

// The elements of one step's output that were compared with the reference.
struct ComparedOutput {
  int step = 0;
  int64_t elements = 0;
  int64_t undetermined = 0;  // Those of them that could not be judged.
};

struct Verdict {
  Outcome outcome = Outcome::kPass;
  std::optional<Property> property;  // The one that broke.
  int step = 0;                      // At which the case ended.
  // Where it failed: "upload", "placement", the program that raised the problem, or else the op.
  std::string stage;
  // The words of `message` tell one failure from another; its numbers, and `detail`, do not.
  std::string message;
  std::string detail;
  std::optional<WrongMap> wrong;  // If elements of some tensor were wrong.

  PropertySet checked;
  std::optional<Description> output;  // Of the step at which the case ended.
  // The case asks what this target does not claim to do, so its outcome is not the target's fault.
  bool beyond_target = false;
  bool lacks_op = false;  // Beyond the target because it has no such op, or no such form of it.
  bool target_lost = false;

  std::vector<ComparedOutput> compared;
  // The sums over `compared`.
  int64_t judged_elements = 0;  // The undetermined ones included.
  int64_t undetermined_elements = 0;
  Activity activity;

  // Notes the comparison of the current step's output.
  void CountCompared(int64_t elements, int64_t undetermined);

  bool failed() const { return outcome == Outcome::kFail; }
  bool judged_values() const { return judged_elements > undetermined_elements; }
  // It passed and had output elements to compare, but not one of them could be judged.
  bool passed_unjudged() const {
    return outcome == Outcome::kPass && judged_elements > 0 && !judged_values();
  }
  // Whether it says anything about the target's ops.
  bool checked_an_op() const;
  std::string FullMessage() const;
};

// The property, the stage, and the message's stable words. Empty unless the case failed.
std::string Signature(const Verdict& verdict);

// How the verdict misses the case's expectation, if it does. A case that expects to pass must do so
// even if the target does not support its calls.
std::optional<std::string> MissedExpectation(const Case& c, const Verdict& verdict);

}  // namespace tilefuzz
