#include "generators/case_mix.h"

#include <algorithm>

namespace tilefuzz {

std::vector<CaseMix> MixesFor(const Expression& where) {
  const std::vector<std::string> features = where.Features();
  const auto speaks_of = [&](std::string_view name) {
    return std::ranges::any_of(features, [&](const std::string& f) { return f.ends_with(name); });
  };
  const CaseMix plain = {.chains = speaks_of("steps"),
                         .empty_tensors = speaks_of("empty"),
                         .invalid_percent = speaks_of("valid") ? 50 : 0,
                         .huge_percent = speaks_of("shapes_only") ? 50 : 0,
                         .in_domain_percent = 100};
  std::vector<CaseMix> mixes(5, plain);
  mixes[1].huge_percent = 100;
  mixes[2].in_domain_percent = 0;
  mixes[3].invalid_percent = 100;
  mixes[4].empty_tensors = true;
  mixes.emplace_back();
  return mixes;
}

}  // namespace tilefuzz
