// A suite with its target started: what the search and the triage of its failures work with.
#pragma once

#include <memory>
#include <vector>

#include "corpus/known/known.h"
#include "sweeps/suite/suite_cases.h"
#include "triage/context.h"

namespace tilefuzz {

struct StartedSuite {
  static absl::StatusOr<StartedSuite> Start(const Suite& suite, SuiteInputs inputs, uint64_t seed,
                                            std::shared_ptr<TargetPool> pool);

  // How a case of the suite, or one made from it, is judged.
  CheckOptions OptionsFor(const Case& c) const;
  // The same, without the second try that only helps to describe a failure.
  CheckOptions SearchOptionsFor(const Case& c) const;
  TriageContext ContextFor(const Case& c, Target& target, std::function<bool()> stop) const;

  Suite settings;
  std::shared_ptr<TargetPool> pool;  // Suites on one target share it. Null while another runs.
  std::unique_ptr<SuiteCases> cases;
  std::vector<KnownIssue> known;  // Those that speak of the target.
  PropertySet properties;
};

}  // namespace tilefuzz
