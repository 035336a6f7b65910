// tilefuzz shrink
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/spec_json.h"
#include "corpus/case_files.h"
#include "reports/terminal.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Shrink(const Options& options) {
  ASSIGN_OR_RETURN(const PropertySet properties, WantedProperties(options));
  const std::string& path = options.paths[0];
  ASSIGN_OR_RETURN(Case c, LoadCase(path));
  if (!options.chip.empty()) c.chip = options.chip;
  c.shapes_only |= options.shapes_only;
  ASSIGN_OR_RETURN(const Chip chip, LoadChip(c.chip));
  ASSIGN_OR_RETURN(const std::unique_ptr<TargetPool> pool, StartTarget(options, 1));
  Target& target = pool->first();
  RETURN_IF_ERROR(Within(path, CheckLimits(c, !target.info().computes_values)));
  CatchInterrupts();

  const CheckOptions check = {&chip, pool->domain(), properties, options.shapes_only};
  const Verdict verdict = Check(c, target, check);
  if (verdict.outcome == Outcome::kError) return absl::UnavailableError(verdict.FullMessage());
  if (!verdict.failed()) {
    std::cerr << Printable(Cat(path, " does not fail on ", target.info().name, ": its outcome is ",
                               verdict.outcome, ". There is nothing to shrink.\n"));
    return ExitStatus::kFinding;
  }
  Failure shrunk = tilefuzz::Shrink({c, verdict}, {target, check, Interrupted},
                                    ShrinkBudget(target.info(), verdict));
  NoteFound(shrunk, target.info(), options.faults, std::nullopt);
  std::cerr << DescribeFailure(shrunk.c, shrunk.verdict);
  if (!options.output.empty()) {
    RETURN_IF_ERROR(SaveCase(shrunk.c, options.output));
    std::cerr << Indented(Cat("$ ", ReplayCommand(options), " ", ShellQuote(options.output)));
  }
  if (options.output.empty() || options.json) std::cout << ToJsonDocument(ToJson(shrunk.c));
  return Interrupted() ? ExitStatus::kInterrupted : ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
