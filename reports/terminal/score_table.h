// The results of `score`, as a table and as JSON.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/json.h"
#include "sweeps/score/score.h"

namespace tilefuzz {

struct FaultScore {
  std::string fault;
  std::map<Approach, std::vector<Trial>> trials;  // Ours, and the baselines if they were run.
};

std::string ScoreHeading(bool with_baselines);
std::string ScoreRow(const FaultScore& score);
std::string ScoreTotals(const std::vector<FaultScore>& scores, int64_t cap);

Json ScoresToJson(const std::vector<FaultScore>& scores, int64_t cap);

}  // namespace tilefuzz
