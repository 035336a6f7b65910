// Loads one case and checks it on the target: the first step of `shrink`, `explain` and `export`.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "cli/options.h"
#include "triage/context.h"

namespace tilefuzz::cli {

struct CaseOnChip {
  Case c;
  Chip chip;
};

// With --chip and --shapes-only applied.
absl::StatusOr<CaseOnChip> LoadCaseFromFlags(const Options& options);
absl::StatusOr<std::vector<CaseOnChip>> LoadCasesFromFlags(const Options& options);

// Returns a predicate that turns true on Ctrl-C or after `time`. A call in progress at that point
// is abandoned soon after.
std::function<bool()> StopAfter(std::optional<std::chrono::milliseconds> time);

class CheckedCase {
 public:
  // Starts the target and checks the case. Unavailable if that ends in `error`.
  static absl::StatusOr<CheckedCase> Start(CaseOnChip given, const Options& options);

  // Tries the last case first, where a recorded program stopped, and then the others in order. A
  // refusal counts too if the case was recorded or expects to pass, but a broken property is
  // preferred.
  static absl::StatusOr<CheckedCase> FirstToFail(std::vector<CaseOnChip> given,
                                                 const Options& options,
                                                 const std::function<bool()>& stop);

  const Failure& failure() const { return failure_; }  // The case may also have passed.
  const TargetInfo& target() const { return pool_->info(); }

  TriageContext ContextUntil(std::function<bool()> stop) const;
  // For generating new cases on the same chip and target.
  absl::StatusOr<GeneratorSettings> GeneratorSettingsFor(const Options& options) const;
  // Prints that the case does not fail, so there is nothing to `verb`.
  ExitStatus PrintNothingTo(std::string_view verb, const Options& options) const;

 private:
  absl::Status StartTarget(const Options& options);
  absl::Status Check(CaseOnChip given, const Options& options, bool must_pass = false);

  std::unique_ptr<TargetPool> pool_;
  std::unique_ptr<const Chip> chip_;  // `check_` points to it.
  CheckOptions check_;
  Failure failure_;
  size_t cases_given_ = 1;
};

}  // namespace tilefuzz::cli
