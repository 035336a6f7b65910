#include "cli/replayer.h"

#include "cli/outputs.h"
#include "reports/export/npy.h"
#include "reports/terminal/baseline_changes.h"

namespace tilefuzz::cli {
namespace {

// A baseline's case is checked for the properties that the baseline recorded.
absl::Status ReadBaseline(const Options& options, const TargetInfo& target, Replayed& result,
                          CheckOptions& check) {
  ASSIGN_OR_RETURN(result.record, BaselineRecordOf(result.c));
  if (!result.record) return absl::OkStatus();
  const std::string& recorded_on = result.record->target;
  if (!options.names_target() && !recorded_on.empty() && recorded_on != target.name) {
    return absl::FailedPreconditionError(Cat("the baseline was recorded on ", recorded_on,
                                             "; give --target to say what to compare it with"));
  }
  if (options.properties.empty()) {
    ASSIGN_OR_RETURN(check.properties, PropertiesNamed(result.record->properties));
  }
  return absl::OkStatus();
}

// No known issue excuses a case that does worse than in its baseline.
void CompareWithExpectation(const std::vector<KnownIssue>& known, bool wants_values,
                            Replayed& result) {
  if (result.record) {
    result.change = ChangeSince(result.record->behaviour, result.verdict, wants_values);
    if (result.change <= BaselineChange::kNotChecked) result.miss = "was " + DescribeChange(result);
    return;
  }
  result.known = FindKnownIssue(known, result.c, result.verdict);
  if (result.known == nullptr) result.miss = MissedExpectation(result.c, result.verdict);
}

}  // namespace

absl::StatusOr<Replayed> Replayer::Replay(const CaseText& text,
                                          const std::filesystem::path& dump_folder,
                                          Target& target) const {
  Replayed result;
  ASSIGN_OR_RETURN(result.c, text.Parse());
  const absl::StatusOr<Chip> chip = LoadChip(options.chip.empty() ? result.c.chip : options.chip);
  if (!chip.ok()) return Within(Cat(text.Origin(), ": chip"), chip.status());
  CheckOptions check = checks;
  check.chip = &*chip;
  RETURN_IF_ERROR(Within(text.Origin(), ReadBaseline(options, target.info(), result, check)));
  absl::Status dumped;
  if (!dump_folder.empty()) {
    check.observe = [&](const std::string& name, DType dtype, const HostTensor& values) {
      dumped.Update(WriteOutput(dump_folder / Cat(SafeFileName(name), ".npy"), OutputKind::kArray,
                                options, ToNpy(dtype, values)));
    };
  }
  result.verdict = Check(result.c, target, check);
  RETURN_IF_ERROR(dumped);
  if (result.verdict.outcome == Outcome::kError) {
    // A case past a limit is bad input, not a target error.
    const bool shapes_only = options.shapes_only || !target.info().computes_values;
    RETURN_IF_ERROR(Within(text.Origin(), CheckLimits(result.c, shapes_only)));
  }
  CompareWithExpectation(known, !check.shapes_only && check.properties.Has(Property::kValues),
                         result);
  result.evidence.Add(result.c, *chip, result.verdict,
                      {.is_saved = true, .is_known = !result.miss});
  return result;
}

}  // namespace tilefuzz::cli
