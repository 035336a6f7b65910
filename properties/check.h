// Runs a case on a target, and judges it against the reference.
#pragma once

#include <functional>
#include <string>

#include "core/case/case.h"
#include "features/domain.h"
#include "properties/verdict.h"
#include "targets/target.h"

namespace tilefuzz {

struct StepValues;

struct CheckOptions {
  const Chip* chip = &DefaultChip();  // The case's own is only a name.
  Domain domain;                      // The target's.
  PropertySet properties = PropertySet::All();
  bool shapes_only = false;  // Even if the case does not say so.
  // Any refusal of a call that is not invalid is a failure, and so is running out of memory.
  bool must_pass = false;
  // When `values` fails on sharded or L1 tensors, try the case from DRAM and say how that went.
  bool try_from_dram = true;
  // For the sweep that `score` compares us with: `values` holds if the PCC reaches this.
  std::optional<double> lowest_pcc;
  // Is shown each input as quantised, and each output as the target returned it.
  std::function<void(const std::string& name, DType dtype, const HostTensor& values)> observe;
  // Is shown each output just before its values are judged.
  std::function<void(const StepValues&)> observe_values;
};

// Stops at the first step that does not pass.
Verdict Check(const Case& c, Target& target, const CheckOptions& options = {});

// Some properties run a case twice. On a slow target, a search checks them on one case in eight.
void SampleReruns(const TargetInfo& target, int64_t case_index, CheckOptions& options);

// OutOfRange if the case is past a limit of core/case/limits.h. Check ends such a case in `error`.
absl::Status CheckLimits(const Case& c, bool shapes_only);

}  // namespace tilefuzz
