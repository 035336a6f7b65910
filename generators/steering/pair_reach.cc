#include "generators/steering/pair_reach.h"

#include "generators/edits/case_checks.h"

namespace tilefuzz {
namespace {

std::vector<Traits> CallsOf(const CaseStream& stream, int64_t index) {
  const Case c = stream.At(index).value();
  std::vector<Traits> calls;
  if (c.shapes_only || !Validity(c, stream.generator().settings().chip).ok()) return calls;
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t i = 0; i < traced.size(); ++i) calls.push_back(TraitsOf({c, i, traced[i]}));
  return calls;
}

}  // namespace

PairSet PairsOf(const CaseStream& stream, int64_t cases) {
  PairSet pairs;
  for (int64_t index = 0; index < cases; ++index) {
    for (const Traits& call : CallsOf(stream, index)) pairs.Add(call);
  }
  return pairs;
}

int64_t CasesToReach(const CaseStream& stream, int64_t percent, int64_t cap) {
  const int64_t may_be_missing = ReachablePairs().size() * (100 - percent) / 100;
  // Pairs that the survey did not meet are covered from the start, and so never count.
  PairSet covered;
  for (size_t a = 0; a < TraitNames().size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      if (!ReachablePairs().Has(a, b)) covered.Add(a, b);
    }
  }
  int64_t cases = 0;
  for (int64_t missing = ReachablePairs().size(); missing > may_be_missing && cases < cap;
       ++cases) {
    for (const Traits& call : CallsOf(stream, cases)) {
      missing -= covered.CountNew(call);
      covered.Add(call);
    }
  }
  return cases;
}

}  // namespace tilefuzz
