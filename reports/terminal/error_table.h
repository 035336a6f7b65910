// The output of `measure`.
#pragma once

#include <span>
#include <string>

#include "core/json.h"
#include "sweeps/score/measure.h"

namespace tilefuzz {

std::string ErrorHeading(const TargetInfo& target);
std::string ErrorRow(const MeasuredErrors& errors);

Json ErrorsToJson(const TargetInfo& target, std::span<const MeasuredErrors> rows);

}  // namespace tilefuzz
