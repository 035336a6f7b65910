// Loads one case and checks it on the target: the first step of `shrink`, `explain` and `export`.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "cli/options.h"
#include "triage/context.h"

namespace tilefuzz::cli {

struct CaseOnChip {
  Case c;
  Chip chip;
};

// With --chip and --shapes-only applied.
absl::StatusOr<CaseOnChip> LoadCaseFromFlags(const Options& options);

// Returns a predicate that turns true on Ctrl-C or after `time`. A call in progress at that point
// is abandoned soon after.
std::function<bool()> StopAfter(std::optional<std::chrono::milliseconds> time);

class CheckedCase {
 public:
  // Starts the target and checks the case. Unavailable if that ends in `error`.
  static absl::StatusOr<CheckedCase> Start(CaseOnChip given, const Options& options);

  const Failure& failure() const { return failure_; }  // The case may also have passed.
  const TargetInfo& target() const { return pool_->info(); }

  TriageContext ContextUntil(std::function<bool()> stop) const;
  // For generating new cases on the same chip and target.
  absl::StatusOr<GeneratorSettings> GeneratorSettingsFor(const Options& options) const;
  // Prints that the case does not fail, so there is nothing to `verb`.
  ExitStatus PrintNothingTo(std::string_view verb, const Options& options) const;

 private:
  std::unique_ptr<TargetPool> pool_;
  std::unique_ptr<const Chip> chip_;  // `check_` points to it.
  CheckOptions check_;
  Failure failure_;
};

}  // namespace tilefuzz::cli
