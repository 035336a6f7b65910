// tilefuzz generate
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/spec_json.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Generate(const Options& options) {
  constexpr int64_t kDefaultCases = 100;
  RETURN_IF_ERROR(WantedProperties(options).status());
  ASSIGN_OR_RETURN(GeneratorSettings settings, WantedCases(options));
  // Which cases are drawn depends on what the target says of itself.
  ASSIGN_OR_RETURN(const std::unique_ptr<TargetPool> pool, StartTarget(options, 1));
  ASSIGN_OR_RETURN(const Generator generator, GeneratorFor(std::move(settings), *pool));
  for (int64_t index = 0; index < options.cases.value_or(kDefaultCases) && std::cout; ++index) {
    ASSIGN_OR_RETURN(const Case c, generator.Generate(options.seed.value_or(kDefaultSeed), index));
    std::cout << ToJsonLine(ToJson(c)) << '\n';
  }
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
