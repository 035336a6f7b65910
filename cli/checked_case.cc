#include "cli/checked_case.h"

#include <iostream>

#include "cli/settings.h"
#include "core/legible.h"
#include "corpus/case_files.h"
#include "sweeps/time_plan.h"

namespace tilefuzz::cli {

absl::StatusOr<CaseOnChip> LoadCaseFromFlags(const Options& options) {
  ASSIGN_OR_RETURN(Case c, WithOpsOfTarget(SuiteFromFlags(options).target,
                                           [&] { return LoadCase(options.paths[0]); }));
  if (!options.chip.empty()) c.chip = options.chip;
  c.shapes_only |= options.shapes_only;
  absl::StatusOr<Chip> chip = LoadChip(c.chip);
  RETURN_IF_ERROR(
      Within(options.chip.empty() ? Cat(options.paths[0], ": chip") : "--chip", chip.status()));
  return CaseOnChip{std::move(c), *std::move(chip)};
}

std::function<bool()> StopAfter(std::optional<std::chrono::milliseconds> time) {
  const Clock::time_point start = Clock::now();
  CutOffAt(TimePlan(start, time).CutOff());
  return [end = time ? start + *time : kNever] { return Interrupted() || Clock::now() >= end; };
}

absl::StatusOr<CheckedCase> CheckedCase::Start(CaseOnChip given, const Options& options) {
  ASSIGN_OR_RETURN(const PropertySet properties, PropertiesNamed(options.properties));
  CheckedCase checked;
  ASSIGN_OR_RETURN(checked.pool_, StartTarget(options, 1));
  RETURN_IF_ERROR(
      Within(options.paths[0], CheckLimits(given.c, !checked.target().computes_values)));
  CatchInterrupts();

  checked.chip_ = std::make_unique<Chip>(std::move(given.chip));
  checked.check_ = {checked.chip_.get(), checked.pool_->domain(), properties, options.shapes_only};
  Verdict verdict = Check(given.c, checked.pool_->first(), checked.check_);
  if (verdict.outcome == Outcome::kError) {
    return absl::UnavailableError(Cat(options.paths[0], ": ", verdict.FullMessage()));
  }
  checked.failure_ = {std::move(given.c), std::move(verdict)};
  return checked;
}

TriageContext CheckedCase::ContextUntil(std::function<bool()> stop) const {
  return {pool_->first(), check_, std::move(stop)};
}

absl::StatusOr<GeneratorSettings> CheckedCase::GeneratorSettingsFor(const Options& options) const {
  ASSIGN_OR_RETURN(GeneratorSettings wanted, GeneratorSettingsFromFlags(options));
  wanted.chip = *chip_;
  wanted.chip_reference = failure_.c.chip;
  ASSIGN_OR_RETURN(const Generator generator, GeneratorFor(std::move(wanted), *pool_));
  return generator.settings();
}

ExitStatus CheckedCase::PrintNothingTo(std::string_view verb, const Options& options) const {
  std::cerr << Legible(Cat(options.paths[0], " does not fail on ", target().name,
                           ": its outcome is ", failure_.verdict.outcome, ". There is nothing to ",
                           verb, ".\n"));
  return ExitStatus::kFinding;
}

}  // namespace tilefuzz::cli
