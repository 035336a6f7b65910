// tilefuzz explain
#include "triage/explain/explain.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/checked_case.h"
#include "cli/commands/commands.h"
#include "cli/settings.h"
#include "core/case/spec_json.h"
#include "reports/terminal/terminal.h"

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

}  // namespace

absl::StatusOr<ExitStatus> Explain(const Options& options) {
  ASSIGN_OR_RETURN(CaseOnChip given, WantedCase(options));
  const std::function<bool()> stop = StopAfter(options.time);
  ASSIGN_OR_RETURN(const CheckedCase checked, CheckedCase::Start(std::move(given), options));
  const Failure& failure = checked.failure();
  if (!failure.verdict.failed()) return checked.SayNothingTo("explain", options);

  ASSIGN_OR_RETURN(const GeneratorSettings drawing, checked.Drawing(options));
  const int budget =
      options.budget.value_or(BudgetsFor(checked.target(), failure.verdict).explain_one);
  const auto [shrunk, explanation] =
      ShrinkAndExplain(failure, checked.LabUntil(stop), drawing, budget);
  if (options.json) {
    Json json = ToJson(explanation);
    json["target"] = checked.target().name;
    json["property"] = NameOf(*shrunk.verdict.property);
    json["message"] = shrunk.verdict.FullMessage();
    std::cout << ToJsonDocument(json);
  } else {
    std::cout << DescribeExplanation(explanation, shrunk);
  }
  return Interrupted() ? ExitStatus::kInterrupted : ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
