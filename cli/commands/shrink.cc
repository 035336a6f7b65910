// tilefuzz shrink
#include "triage/shrink/shrink.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/checked_case.h"
#include "cli/commands/commands.h"
#include "cli/outputs.h"
#include "cli/settings.h"
#include "core/legible.h"
#include "ops/spec/write_case.h"
#include "reports/export/pytest_file.h"
#include "reports/terminal/terminal.h"
#include "triage/shrink/nearest_pass.h"

namespace tilefuzz::cli {
namespace {

absl::StatusOr<std::string> MinimalTest(const Failure& shrunk, const TriageContext& context) {
  const std::optional<PassingCall> nearest =
      NearestPassingCall(shrunk.c, context, BudgetsFor(context.target.info(), {}).shrink);
  Found found = ReadFound(shrunk.c);
  if (nearest) found.workaround = nearest->change;
  std::cerr << Indented(nearest ? Cat("It passes with ", nearest->change, ".")
                                : "No call that differs in one thing passes.");
  return PytestFile(shrunk.c, found, *context.options.chip, nearest ? &nearest->c : nullptr);
}

}  // namespace

absl::StatusOr<ExitStatus> Shrink(const Options& options) {
  const OutputKind kind = options.as_pytest ? OutputKind::kExport : OutputKind::kShrunkCase;
  ASSIGN_OR_RETURN(std::vector<CaseOnChip> given, LoadCasesFromFlags(options));
  RETURN_IF_ERROR(CheckOutput(options.output, kind, options));
  const std::function<bool()> stop = StopAfter(options.time);
  const bool has_many = given.size() > 1;
  ASSIGN_OR_RETURN(const CheckedCase checked,
                   CheckedCase::FirstToFail(std::move(given), options, stop));
  const Failure& failure = checked.failure();
  if (!failure.verdict.failed()) return checked.PrintNothingTo("shrink", options);
  if (has_many)
    std::cerr << Legible(Cat(failure.c.name, " fails", failure.c.source.empty() ? "" : ": ",
                             failure.c.source, "\n"));

  const TriageContext context = checked.ContextUntil(stop);
  Failure shrunk =
      tilefuzz::Shrink(failure, context, BudgetsFor(checked.target(), failure.verdict).shrink);
  if (context.options.must_pass) shrunk.c.expect.outcome = Outcome::kPass;
  NoteFound(shrunk, checked.target(), options.faults, std::nullopt);
  std::cerr << DescribeFailure(shrunk.c, shrunk.verdict);
  const std::string json = ToJsonDocument(ToJson(shrunk.c));
  ASSIGN_OR_RETURN(const std::string text, options.as_pytest ? MinimalTest(shrunk, context) : json);
  if (!options.output.empty()) RETURN_IF_ERROR(WriteOutput(options.output, kind, options, text));
  if (!options.output.empty() && !options.as_pytest) {
    std::cerr << Indented(Cat("$ ", ShellQuote(options.program), " replay",
                              ReplayFlags(SuiteFromFlags(options)), " ",
                              ShellQuote(options.output)));
  }
  if (options.output.empty() || options.json) std::cout << (options.json ? json : text);
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
