// How many cases it takes, with and without steering, to reach most pairs of traits.
//
//   steering_bench              measures, against generators/reachable_pairs.json
//   steering_bench --reachable  prints that file anew, from a million unsteered cases
#include <ctime>
#include <iostream>
#include <nlohmann/json.hpp>

#include "generators/case_stream.h"
#include "generators/edit.h"
#include "generators/pair_set.h"

namespace tilefuzz {
namespace {

constexpr int64_t kSurveyedCases = 1'000'000;
constexpr uint64_t kSurveySeed = 0;
constexpr uint64_t kSeeds = 5;

// As in a run's report, a pair counts only in a valid call with values.
std::vector<Traits> CallsOf(const Case& c) {
  std::vector<Traits> calls;
  if (c.shapes_only || !Validity(c, DefaultChip()).ok()) return calls;
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t i = 0; i < traced.size(); ++i) calls.push_back(TraitsOf({c, i, traced[i]}));
  return calls;
}

void PrintReachable(const Generator& generator) {
  PairSet pairs;
  for (int64_t index = 0; index < kSurveyedCases; ++index) {
    for (const Traits& call : CallsOf(generator.Generate(kSurveySeed, index).value()))
      pairs.Add(call);
  }
  std::cout << ToJsonDocument(ToJson(pairs));
}

int64_t CasesToReach(const CaseStream& stream, int64_t percent) {
  const int64_t may_be_missing = ReachablePairs().size() * (100 - percent) / 100;
  // Pairs that the survey did not meet are covered from the start, and so never count.
  PairSet covered;
  for (size_t a = 0; a < TraitNames().size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      if (!ReachablePairs().Has(a, b)) covered.Add(a, b);
    }
  }
  int64_t cases = 0;
  for (int64_t missing = ReachablePairs().size(); missing > may_be_missing; ++cases) {
    for (const Traits& call : CallsOf(stream.At(cases).value())) {
      missing -= covered.CountNew(call);
      covered.Add(call);
    }
  }
  return cases;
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
      std::cout << "  " << percent << "% after " << CasesToReach(plain, percent)
                << " cases, steered " << CasesToReach(steered, percent) << "\n";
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
