#include "sweeps/suite/started_suite.h"

namespace tilefuzz {

absl::StatusOr<StartedSuite> StartedSuite::Start(const Suite& suite, SuiteInputs inputs,
                                                 uint64_t seed, std::shared_ptr<TargetPool> pool) {
  StartedSuite live = {suite, std::move(pool)};
  ASSIGN_OR_RETURN(live.properties, PropertiesNamed(suite.properties));
  live.known = IssuesOfTarget(std::move(inputs.known), live.pool->info());
  ASSIGN_OR_RETURN(live.cases, SuiteCases::Make(suite, std::move(inputs), seed, *live.pool));
  return live;
}

CheckOptions StartedSuite::OptionsFor(const Case& c) const {
  return {.chip = &cases->ChipOf(c), .domain = pool->domain(), .properties = properties};
}

CheckOptions StartedSuite::SearchOptionsFor(const Case& c) const {
  CheckOptions options = OptionsFor(c);
  options.try_from_dram = false;
  return options;
}

TriageContext StartedSuite::ContextFor(const Case& c, Target& target,
                                       std::function<bool()> stop) const {
  return {target, OptionsFor(c), std::move(stop),
          [this](const Case& tried, const Verdict& verdict) {
            return FindKnownIssue(known, tried, verdict) != nullptr;
          }};
}

}  // namespace tilefuzz
