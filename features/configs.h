// Draws, checks and repairs the configs of a step. The ranges of their fields may name any feature
// of the step, such as `in1.w`.
#pragma once

#include <string_view>
#include <vector>

#include "features/conditions.h"
#include "ops/described/op.h"

namespace tilefuzz {

// Names the expression of the config that does not parse.
absl::Status CheckConfigDescription(const described::Config& config);

// Those that the arguments have.
std::vector<const described::Config*> ConfigsOf(const OpSpec& op, const Args& args);
// Under which the op takes configs, once each.
// Those from op files if the op has any, since their author wants them drawn. Otherwise the shipped
// ones.
std::vector<const described::Config*> ConfigsToDraw(const OpSpec& op);

std::vector<std::string_view> ConfigKeywordsOf(const OpSpec& op);

// Whether each config of the step applies to it, and has all its fields in their ranges.
bool ConfigsFit(const StepView& step);

// These write into `args`, which are the step's, and return false if a config does not apply to the
// step or a range is empty.
bool DrawConfig(Draw& draw, const described::Config& config, const StepView& step, Args& args);
// Moves each field to the nearest value in its range, and drops the fields of other configs.
bool RepairConfigs(const StepView& step, Args& args);

}  // namespace tilefuzz
