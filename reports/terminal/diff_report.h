// What `diff` prints.
#pragma once

#include <filesystem>
#include <string>

#include "sweeps/diff.h"

namespace tilefuzz {

struct ComparedRun {
  const RunState& state;
  std::filesystem::path folder;
};

std::string DescribeDiff(const RunDiff& diff, const ComparedRun& earlier, const ComparedRun& later);

Json DiffToJson(const RunDiff& diff, const ComparedRun& earlier, const ComparedRun& later);

}  // namespace tilefuzz
