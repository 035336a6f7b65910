#include "sweeps/run_state.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/tile.h"

namespace tilefuzz {
namespace {

constexpr int kSummaryFormat = 1;

void CountHardCase(const CaseResult& result, HardCases& hard) {
  const Case& c = result.c;
  const auto any_tensor = [&](auto is) { return std::ranges::any_of(c.tensors, is, &Input::spec); };
  ++hard.passed_with_values;
  hard.unaligned += any_tensor([](const TensorSpec& x) {
    return x.shape.height() % kTileSide != 0 || x.shape.width() % kTileSide != 0;
  });
  hard.sharded += any_tensor([](const TensorSpec& x) { return x.memory.sharded(); });
  hard.multi_core += result.verdict.activity.most_cores > 1 ? 1 : 0;
  // Related calls are no chain: no step reads another's output.
  hard.chains += std::ranges::any_of(
      c.steps, [&](const Step& step) { return c.FindTensor(step.inputs[0]) == nullptr; });
}

Json FindingToJson(const Finding& finding) {
  Json json = {{"id", finding.id},
               {"op", finding.op()},
               {"property", NameOf(*finding.best.verdict.property)},
               {"status", "new"},
               {"count", finding.count},
               {"first_case", finding.first_cases[0].index},
               {"path", finding.path()},
               {"message", finding.best.verdict.FullMessage()},
               {"reproduces", NameOf(finding.confirmation.reproduces)}};
  if (!finding.confirmation.earlier.empty()) json["sequence_path"] = finding.sequence_path();
  return json;
}

}  // namespace

Finding* RunState::Fold(CaseResult result, bool with_values) {
  const Verdict& verdict = result.verdict;
  ++cases;
  ++outcomes[static_cast<size_t>(verdict.outcome)];
  really_checked += verdict.really_checked() ? 1 : 0;
  judged_elements += verdict.judged_elements;
  undetermined_elements += verdict.undetermined_elements;
  for (const std::string& program : verdict.activity.programs) ++variants[program];
  if (verdict.outcome == Outcome::kPass && with_values) {
    CountHardCase(result, hard);
  }
  coverage.Add(FootprintOf(result.c, verdict, with_values));
  if (verdict.outcome == Outcome::kError) {
    const std::string kind = WithoutNumbers(verdict.message);
    if (errors.size() < kMostKindsOfError)
      errors.try_emplace(kind, Errors{0, result.index, verdict.message});
    if (errors.contains(kind)) ++errors[kind].count;
  }
  if (!verdict.failed()) return nullptr;

  const std::string id = FindingId(verdict);
  auto finding = std::ranges::find(findings, id, &Finding::id);
  const bool is_new = finding == findings.end();
  if (is_new && findings.size() == kMostFindings) return nullptr;
  if (is_new) finding = findings.insert(finding, {.id = id, .best = {result.c, verdict}});
  ++finding->count;
  if (finding->first_cases.size() < Finding::kKeptCases)
    finding->first_cases.push_back(std::move(result));
  return is_new ? &*finding : nullptr;
}

Json SummaryOf(const RunState& state) {
  Json json = {{"format", kSummaryFormat},
               {"target", state.target},
               {"target_version", state.target_version},
               {"faults", state.faults},
               {"seed", state.seed},
               {"cases", state.cases},
               {"seconds", std::round(state.seconds * 1000) / 1000}};
  for (size_t i = 0; i < state.outcomes.size(); ++i) {
    json["outcomes"][NameOf(static_cast<Outcome>(i))] = state.outcomes[i];
  }
  json["findings"] = Json::array();
  for (const Finding& finding : state.findings) json["findings"].push_back(FindingToJson(finding));
  json["errors"] = Json::array();
  for (const auto& [kind, errors] : state.errors) {
    json["errors"].push_back(
        {{"message", errors.message}, {"count", errors.count}, {"first_case", errors.first_case}});
  }
  const HardCases& hard = state.hard;
  json["passed_with_values"] = {{"cases", hard.passed_with_values},
                                {"unaligned", hard.unaligned},
                                {"sharded", hard.sharded},
                                {"multi_core", hard.multi_core},
                                {"chains", hard.chains}};
  json["elements"] = {{"judged", state.judged_elements},
                      {"undetermined", state.undetermined_elements}};
  json["variants"] = state.variants;
  json["never_passed"] = state.coverage.Gaps(state.ops);
  return json;
}

}  // namespace tilefuzz
