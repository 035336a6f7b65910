// tilefuzz explain
#include "triage/explain/explain.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/checked_case.h"
#include "cli/commands/commands.h"
#include "ops/spec/write_case.h"
#include "reports/terminal/terminal.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Explain(const Options& options) {
  ASSIGN_OR_RETURN(CaseOnChip given, LoadCaseFromFlags(options));
  const std::function<bool()> stop = StopAfter(options.time);
  ASSIGN_OR_RETURN(const CheckedCase checked, CheckedCase::Start(std::move(given), options));
  const Failure& failure = checked.failure();
  if (!failure.verdict.failed()) return checked.PrintNothingTo("explain", options);

  ASSIGN_OR_RETURN(const GeneratorSettings drawing, checked.GeneratorSettingsFor(options));
  const int budget = options.budget.value_or(BudgetsFor(checked.target(), failure.verdict).explain);
  const auto [shrunk, explanation] =
      ShrinkAndExplain(failure, checked.ContextUntil(stop), drawing, budget);
  if (options.json) {
    Json json = ToJson(explanation);
    json["target"] = checked.target().name;
    json["property"] = NameOf(*shrunk.verdict.property);
    json["message"] = shrunk.verdict.FullMessage();
    std::cout << ToJsonDocument(json);
  } else {
    std::cout << DescribeExplanation(explanation, shrunk);
  }
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
