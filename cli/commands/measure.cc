// tilefuzz measure
#include "sweeps/score/measure.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/settings.h"
#include "reports/terminal/error_table.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Measure(const Options& options) {
  constexpr int64_t kDefaultCalls = 2;
  ASSIGN_OR_RETURN(GeneratorSettings wanted, GeneratorSettingsFromFlags(options));
  ASSIGN_OR_RETURN(const std::unique_ptr<TargetPool> pool, StartTarget(options, options.jobs));
  const TargetInfo& info = pool->info();
  if (!info.computes_values)
    return Invalid(info.name, " computes no values, so there is no numerical error to measure");
  ASSIGN_OR_RETURN(const Generator generator, GeneratorFor(std::move(wanted), *pool));
  CatchInterrupts();

  std::ostream& table = options.json ? std::cerr : std::cout;
  table << ErrorHeading(info) << std::flush;
  std::vector<MeasuredErrors> rows;
  const auto measure = [&](const CallKind& kind, Target& target) {
    return MeasureErrors(kind, generator.settings(), options.seed.value_or(kDefaultSeed),
                         static_cast<int>(options.cases.value_or(kDefaultCalls)), target);
  };
  const auto keep = [&](const CallKind& /*kind*/, MeasuredErrors errors) {
    table << ErrorRow(rows.emplace_back(std::move(errors))) << std::flush;
    return absl::OkStatus();
  };
  const std::vector<CallKind> kinds = KindsToMeasure(generator.settings().ops);
  RETURN_IF_ERROR(pool->ForEach(kinds, Interrupted, measure, keep));
  if (options.json) std::cout << ToJsonDocument(ErrorsToJson(info, rows));
  if (std::ranges::any_of(rows, &MeasuredErrors::outside)) return ExitStatus::kFinding;
  return std::ranges::any_of(rows, &MeasuredErrors::calls) ? ExitStatus::kClean
                                                           : ExitStatus::kNotChecked;
}

}  // namespace tilefuzz::cli
