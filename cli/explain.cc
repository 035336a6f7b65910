// tilefuzz explain
#include "sweeps/explain/explain.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/spec_json.h"
#include "corpus/case_files.h"
#include "reports/terminal.h"
#include "sweeps/shrink.h"

namespace tilefuzz::cli {
namespace {

std::string DescribeExplanation(const Explanation& explanation, const Failure& shrunk) {
  std::string text =
      Cat("It fails when\n", Indented(explanation.condition), DescribeEvidence(explanation),
          "\n\nThe smallest case:\n", DescribeFailure(shrunk.c, shrunk.verdict));
  for (const Explanation::Branch& branch : std::span(explanation.branches).subspan(1)) {
    text += Cat("\nThe smallest with ", branch.condition, ":\n",
                Indented(Printable(ToString(branch.shrunk))));
  }
  if (!explanation.nearest_pass) return Cat(text, "\nNo case near it was found to pass.\n");
  return Cat(text, "\nThe nearest case that passes has ", Printable(explanation.workaround), ":\n",
             Indented(Printable(ToString(*explanation.nearest_pass))));
}

std::function<bool()> StopAfter(std::optional<std::chrono::milliseconds> time) {
  return [time, start = std::chrono::steady_clock::now()] {
    return Interrupted() || (time && std::chrono::steady_clock::now() - start >= *time);
  };
}

}  // namespace

absl::StatusOr<ExitStatus> Explain(const Options& options) {
  ASSIGN_OR_RETURN(const PropertySet properties, WantedProperties(options));
  const std::string& path = options.paths[0];
  ASSIGN_OR_RETURN(Case c, LoadCase(path));
  if (!options.chip.empty()) c.chip = options.chip;
  c.shapes_only |= options.shapes_only;
  ASSIGN_OR_RETURN(GeneratorSettings wanted, WantedCases(options));
  ASSIGN_OR_RETURN(wanted.chip, LoadChip(c.chip));
  wanted.chip_reference = c.chip;
  ASSIGN_OR_RETURN(const std::unique_ptr<TargetPool> pool, StartTarget(options, 1));
  Target& target = pool->first();
  RETURN_IF_ERROR(Within(path, CheckLimits(c, !target.info().computes_values)));
  ASSIGN_OR_RETURN(const Generator generator, GeneratorFor(std::move(wanted), *pool));
  CatchInterrupts();

  const Lab lab = {target,
                   {&generator.settings().chip, pool->domain(), properties, options.shapes_only},
                   StopAfter(options.time)};
  const Failure failure = {c, Check(c, target, lab.options)};
  const Verdict& verdict = failure.verdict;
  if (verdict.outcome == Outcome::kError) return absl::UnavailableError(verdict.FullMessage());
  if (!verdict.failed()) {
    std::cerr << Printable(Cat(path, " does not fail on ", target.info().name, ": its outcome is ",
                               verdict.outcome, ". There is nothing to explain.\n"));
    return ExitStatus::kFinding;
  }
  const int budget = options.budget.value_or(ThoroughExplainBudget(target.info(), verdict));
  const auto [shrunk, explanation] = ShrinkAndExplain(failure, lab, generator.settings(), budget);
  if (options.json) {
    Json json = ToJson(explanation);
    json["target"] = target.info().name;
    json["property"] = NameOf(*shrunk.verdict.property);
    json["message"] = shrunk.verdict.FullMessage();
    std::cout << ToJsonDocument(json);
  } else {
    std::cout << DescribeExplanation(explanation, shrunk);
  }
  return Interrupted() ? ExitStatus::kInterrupted : ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
