// How many cases it takes, with and without steering, to reach most pairs of traits.
//
//   steering_bench              measures, against generators/steering/reachable_pairs.json
//   steering_bench --reachable  prints that file anew, from a million unsteered cases
#include <ctime>
#include <iostream>
#include <nlohmann/json.hpp>

#include "generators/steering/pair_reach.h"

namespace tilefuzz {
namespace {

constexpr int64_t kSurveyedCases = 1'000'000;
constexpr uint64_t kSurveySeed = 0;
constexpr uint64_t kSeeds = 5;

void PrintReachable(const Generator& generator) {
  const CaseStream stream(generator, kSurveySeed, /*steers=*/false);
  std::cout << ToJsonDocument(ToJson(PairsOf(stream, kSurveyedCases)));
}

double SecondsToDraw(const CaseStream& stream) {
  const std::clock_t start = std::clock();
  for (int64_t index = 0; index < kSteeredCases; ++index) stream.At(index).IgnoreError();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void Measure(const Generator& generator) {
  std::cout << ReachablePairs().size() << " reachable pairs of " << TraitNames().size()
            << " traits\n";
  for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
    const CaseStream plain(generator, seed, false);
    const CaseStream steered(generator, seed, true);
    std::cout << "seed " << seed << ": the first " << kSteeredCases << " cases take "
              << SecondsToDraw(plain) << " s, steered " << SecondsToDraw(steered) << " s\n";
    for (const int64_t percent : {80, 90, 95}) {
      std::cout << "  " << percent << "% after " << CasesToReach(plain, percent, kSurveyedCases)
                << " cases, steered " << CasesToReach(steered, percent, kSurveyedCases) << "\n";
    }
  }
}

}  // namespace
}  // namespace tilefuzz

int main(int argc, char** argv) {
  const tilefuzz::Generator generator = tilefuzz::Generator::Make({}).value();
  const std::vector<std::string_view> args(argv + 1, argv + argc);
  if (args.empty()) {
    tilefuzz::Measure(generator);
  } else if (args.size() == 1 && args[0] == "--reachable") {
    tilefuzz::PrintReachable(generator);
  } else {
    std::cerr << "usage: steering_bench [--reachable]\n";
    return 2;
  }
}
