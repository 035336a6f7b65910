// The one case that a command is given, and how it fares on the target: where `shrink`, `explain`
// and `export` start.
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
absl::StatusOr<CaseOnChip> WantedCase(const Options& options);

class CheckedCase {
 public:
  // Starts the target and checks the case. Unavailable if that ends in `error`.
  static absl::StatusOr<CheckedCase> Start(CaseOnChip given, const Options& options);

  const Failure& failure() const { return failure_; }  // Its verdict may be of any outcome.
  const TargetInfo& target() const { return pool_->info(); }

  Lab LabUntil(std::function<bool()> stop) const;
  // For fresh cases on the same chip and target.
  absl::StatusOr<GeneratorSettings> Drawing(const Options& options) const;
  // Says that the case does not fail, so that there is nothing to `verb`.
  ExitStatus SayNothingTo(std::string_view verb, const Options& options) const;

 private:
  std::unique_ptr<TargetPool> pool_;
  std::unique_ptr<const Chip> chip_;  // `check_` points to it.
  CheckOptions check_;
  Failure failure_;
};

}  // namespace tilefuzz::cli
