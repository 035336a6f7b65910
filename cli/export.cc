// tilefuzz export
#include <iostream>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/file.h"
#include "corpus/case_files.h"
#include "reports/bug_report.h"
#include "reports/pytest_file.h"
#include "sweeps/explain/explain.h"

namespace tilefuzz::cli {
namespace {

// What the target makes of the case now, in place of what the case has recorded.
absl::StatusOr<Found> FindAnew(const Case& c, const Chip& chip, const Options& options) {
  ASSIGN_OR_RETURN(const PropertySet properties, WantedProperties(options));
  ASSIGN_OR_RETURN(const std::unique_ptr<TargetPool> pool, StartTarget(options, 1));
  Target& target = pool->first();
  CatchInterrupts();
  const Lab lab = {target, {&chip, pool->domain(), properties}, Interrupted};
  const Verdict verdict = Check(c, target, lab.options);
  if (verdict.outcome == Outcome::kError) return absl::UnavailableError(verdict.FullMessage());
  Found found = {.target = target.info().name,
                 .version = target.info().version,
                 .property = verdict.property,
                 .message = verdict.FullMessage(),
                 .faults = options.faults};
  if (!verdict.failed()) {
    found.message = Cat("The case does not fail: its outcome is ", verdict.outcome, ".");
    std::cerr << found.message << "\n";
  } else if (options.as_markdown) {
    ASSIGN_OR_RETURN(GeneratorSettings wanted, WantedCases(options));
    wanted.chip = chip;
    wanted.chip_reference = c.chip;
    ASSIGN_OR_RETURN(const Generator generator, GeneratorFor(std::move(wanted), *pool));
    const int budget = ExplainBudget(target.info(), verdict);
    const Explanation rule =
        ShrinkAndExplain({c, verdict}, lab, generator.settings(), budget).second;
    found.rule = rule.condition;
    found.evidence = DescribeEvidence(rule);
    found.workaround = rule.workaround;
  }
  return found;
}

}  // namespace

absl::StatusOr<ExitStatus> Export(const Options& options) {
  if (options.as_pytest == options.as_markdown) {
    return Invalid("export takes one of --pytest and --markdown");
  }
  ASSIGN_OR_RETURN(Case c, LoadCase(options.paths[0]));
  if (!options.chip.empty()) c.chip = options.chip;
  c.shapes_only |= options.shapes_only;
  ASSIGN_OR_RETURN(const Chip chip, LoadChip(c.chip));
  RETURN_IF_ERROR(Within(options.paths[0], CheckLimits(c, /*shapes_only=*/false)));
  const bool asks_target = !options.target.empty() || !options.faults.empty();
  ASSIGN_OR_RETURN(const Found found, asks_target ? FindAnew(c, chip, options) : ReadFound(c));

  const std::string text = (options.as_pytest ? PytestFile : BugReport)(c, found, chip);
  if (options.output.empty()) {
    std::cout << text;
  } else {
    RETURN_IF_ERROR(WriteFile(options.output, text));
  }
  return Interrupted() ? ExitStatus::kInterrupted : ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
