// Checks that the description of an op or a config is sound, before any target is blamed by it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "generators/generator.h"
#include "properties/spoiler/spoiler.h"
#include "targets/target.h"

namespace tilefuzz {

struct DescriptionFault {
  std::string what;
  std::optional<Case> example;  // Shrunk.
};

struct DescriptionReport {
  std::string op;
  int64_t calls = 0;
  int64_t elements = 0;
  int64_t unjudged_elements = 0;
  Power power;
  std::vector<std::pair<std::string, int64_t>> calls_by_config;
  std::vector<DescriptionFault> faults;  // None if it is sound.
};

// Draws valid calls of the op, and runs them on `right`, which computes its reference in float32.
// Of a built-in op, only the configs are checked.
DescriptionReport CheckDescription(const OpSpec& op, const GeneratorSettings& settings,
                                   uint64_t seed, int64_t calls, Target& right,
                                   const std::function<bool()>& stop);

}  // namespace tilefuzz
