#include "cli/checked_case.h"

#include <algorithm>
#include <iostream>
#include <set>

#include "cli/settings.h"
#include "core/legible.h"
#include "corpus/case_files.h"
#include "corpus/case_id.h"
#include "generators/edits/case_checks.h"
#include "ops/spec/call_note.h"
#include "sweeps/time_plan.h"

namespace tilefuzz::cli {
namespace {

absl::StatusOr<CaseOnChip> PutOnChip(Case c, const Options& options) {
  if (!options.chip.empty()) c.chip = options.chip;
  c.shapes_only |= options.shapes_only;
  absl::StatusOr<Chip> chip = LoadChip(c.chip);
  RETURN_IF_ERROR(
      Within(options.chip.empty() ? Cat(options.paths[0], ": chip") : "--chip", chip.status()));
  return CaseOnChip{std::move(c), *std::move(chip)};
}

bool WasMeantToPass(const Failure& failure) {
  const auto& [c, verdict] = failure;
  return (verdict.outcome == Outcome::kRefused || verdict.outcome == Outcome::kOutOfMemory) &&
         (c.expect.outcome ? c.expect.outcome == Outcome::kPass : !CallNoteOf(c).function.empty());
}

}  // namespace

absl::StatusOr<CaseOnChip> LoadCaseFromFlags(const Options& options) {
  ASSIGN_OR_RETURN(Case c, WithOpsOfTarget(SuiteFromFlags(options).target,
                                           [&] { return LoadCase(options.paths[0]); }));
  return PutOnChip(std::move(c), options);
}

absl::StatusOr<std::vector<CaseOnChip>> LoadCasesFromFlags(const Options& options) {
  ASSIGN_OR_RETURN(std::vector<Case> saved, WithOpsOfTarget(SuiteFromFlags(options).target, [&] {
                     return LoadCases(options.paths);
                   }));
  std::vector<CaseOnChip> cases;
  for (Case& c : saved) {
    ASSIGN_OR_RETURN(cases.emplace_back(), PutOnChip(std::move(c), options));
  }
  return cases;
}

std::function<bool()> StopAfter(std::optional<std::chrono::milliseconds> time) {
  const Clock::time_point start = Clock::now();
  CutOffAt(TimePlan(start, time).CutOff());
  return [end = time ? start + *time : kNever] { return Interrupted() || Clock::now() >= end; };
}

absl::Status CheckedCase::StartTarget(const Options& options) {
  ASSIGN_OR_RETURN(const PropertySet properties, PropertiesNamed(options.properties));
  ASSIGN_OR_RETURN(pool_, cli::StartTarget(options, 1));
  check_ = {
      .domain = pool_->domain(), .properties = properties, .shapes_only = options.shapes_only};
  CatchInterrupts();
  return absl::OkStatus();
}

absl::Status CheckedCase::Check(CaseOnChip given, const Options& options, bool must_pass) {
  RETURN_IF_ERROR(Within(options.paths[0], CheckLimits(given.c, !target().computes_values)));
  chip_ = std::make_unique<Chip>(std::move(given.chip));
  check_.chip = chip_.get();
  check_.must_pass = must_pass;
  failure_.verdict = tilefuzz::Check(given.c, pool_->first(), check_);
  failure_.c = std::move(given.c);
  if (failure_.verdict.outcome != Outcome::kError) return absl::OkStatus();
  return absl::UnavailableError(Cat(options.paths[0], ": ", failure_.verdict.FullMessage()));
}

absl::StatusOr<CheckedCase> CheckedCase::Start(CaseOnChip given, const Options& options) {
  CheckedCase checked;
  RETURN_IF_ERROR(checked.StartTarget(options));
  RETURN_IF_ERROR(checked.Check(std::move(given), options));
  return checked;
}

absl::StatusOr<CheckedCase> CheckedCase::FirstToFail(std::vector<CaseOnChip> given,
                                                     const Options& options,
                                                     const std::function<bool()>& stop) {
  CheckedCase checked;
  RETURN_IF_ERROR(checked.StartTarget(options));
  checked.cases_given_ = given.size();
  std::rotate(given.begin(), given.end() - 1, given.end());
  absl::Status unchecked;
  const CaseOnChip* refused = nullptr;
  std::set<std::string> ids;
  for (const CaseOnChip& one : given) {
    if (!ids.insert(CaseId(one.c)).second) continue;
    if (&one != given.data() && stop()) {
      unchecked.Update(absl::UnavailableError("the time ran out before a failing case was found"));
      break;
    }
    unchecked.Update(checked.Check(one, options));
    if (checked.failure_.verdict.failed()) return checked;
    if (refused == nullptr && WasMeantToPass(checked.failure_)) refused = &one;
    // The program stopped at that refusal, so what came before is not what it failed of.
    if (refused == given.data() && !CallNoteOf(one.c).function.empty()) break;
  }
  if (refused != nullptr) RETURN_IF_ERROR(checked.Check(*refused, options, /*must_pass=*/true));
  if (!checked.failure_.verdict.failed()) RETURN_IF_ERROR(unchecked);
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
  const absl::Status valid = Validity(failure_.c, *chip_);
  const std::string why =
      valid.ok() ? "" : Cat(", and ", failure_.c.name, " is invalid: ", MessageOf(valid));
  std::cerr << Legible(cases_given_ > 1 ? Cat("None of the ", cases_given_, " cases in ",
                                              options.paths[0], " fails on ", target().name, why)
                                        : Cat(options.paths[0], " does not fail on ", target().name,
                                              ": its outcome is ", failure_.verdict.outcome, why))
            << ". There is nothing to " << verb << ".\n";
  return ExitStatus::kFinding;
}

}  // namespace tilefuzz::cli
