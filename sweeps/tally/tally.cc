#include "sweeps/tally/tally.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/count.h"
#include "core/tensor/tile.h"

namespace tilefuzz {
namespace {

constexpr double kMostSeconds = 1e12;
constexpr std::array<std::pair<const char*, int64_t HardCases::*>, 5> kHardCounts = {
    {{"cases", &HardCases::passed_with_values},
     {"unaligned", &HardCases::unaligned},
     {"sharded", &HardCases::sharded},
     {"multi_core", &HardCases::multi_core},
     {"chains", &HardCases::chains}}};

void CountHardCase(const Case& c, const Verdict& verdict, HardCases& hard) {
  const auto any_tensor = [&](auto is) { return std::ranges::any_of(c.tensors, is, &Input::spec); };
  ++hard.passed_with_values;
  hard.unaligned += any_tensor([](const TensorSpec& x) {
    return x.shape.height() % kTileSide != 0 || x.shape.width() % kTileSide != 0;
  });
  hard.sharded += any_tensor([](const TensorSpec& x) { return x.memory.sharded(); });
  hard.multi_core += verdict.activity.most_cores > 1 ? 1 : 0;
  // Related calls are no chain: no step reads another's output.
  hard.chains += std::ranges::any_of(
      c.steps, [&](const Step& step) { return c.FindTensor(step.inputs[0]) == nullptr; });
}

}  // namespace

void Tally::Add(int64_t index, const Case& c, const Verdict& verdict, bool with_values) {
  ++cases;
  ++outcomes[static_cast<size_t>(verdict.outcome)];
  if (verdict.outcome == Outcome::kPass) passed.Add(index);
  really_checked += verdict.checked_an_op() ? 1 : 0;
  AddTo(judged_elements, verdict.judged_elements);
  AddTo(undetermined_elements, verdict.undetermined_elements);
  for (const std::string& program : verdict.activity.programs) ++variants[program];
  if (verdict.outcome == Outcome::kPass && verdict.judged_values()) CountHardCase(c, verdict, hard);
  passed_unjudged += verdict.passed_unjudged() ? 1 : 0;
  if (with_values) AddCase(values_by_op, index, c, verdict);
  if (verdict.outcome == Outcome::kError) errors.Add({1, index, verdict.message});
}

void Tally::Merge(const Tally& other) {
  AddTo(cases, other.cases);
  AddTo(really_checked, other.really_checked);
  AddTo(skipped, other.skipped);
  AddTo(resized, other.resized);
  seconds = std::min(seconds + other.seconds, kMostSeconds);
  for (size_t i = 0; i < outcomes.size(); ++i) AddTo(outcomes[i], other.outcomes[i]);
  for (const auto& [key, count] : kHardCounts) AddTo(hard.*count, other.hard.*count);
  coverage.Merge(other.coverage);
  evidence.Merge(other.evidence);
  passed.Merge(other.passed);
  AddTo(judged_elements, other.judged_elements);
  AddTo(undetermined_elements, other.undetermined_elements);
  for (const auto& [program, count] : other.variants) AddTo(variants[program], count);
  AddTo(passed_unjudged, other.passed_unjudged);
  tilefuzz::Merge(values_by_op, other.values_by_op);
  errors.Merge(other.errors);
  tilefuzz::Merge(calls, other.calls);
}

Json CountsToJson(const Tally& tally) {
  Json json = {{"cases", tally.cases}, {"seconds", std::round(tally.seconds * 1000) / 1000}};
  for (size_t i = 0; i < tally.outcomes.size(); ++i) {
    json["outcomes"][Cat(static_cast<Outcome>(i))] = tally.outcomes[i];
  }
  json["really_checked"] = tally.really_checked;
  json["skipped"] = tally.skipped;
  json["resized"] = tally.resized;
  json["errors"] = ToJson(tally.errors);
  for (const auto& [key, count] : kHardCounts) json["passed_with_values"][key] = tally.hard.*count;
  json["elements"] = {{"judged", tally.judged_elements},
                      {"undetermined", tally.undetermined_elements}};
  json["passed_unjudged"] = tally.passed_unjudged;
  json["values_by_op"] = ToJson(tally.values_by_op);
  json["variants"] = tally.variants;
  return json;
}

Json ToJson(const Tally& tally) {
  Json json = CountsToJson(tally);
  json["coverage"] = ToJson(tally.coverage);
  json["evidence"] = ToJson(tally.evidence);
  json["passed"] = tally.passed.ToText();
  if (!tally.calls.empty()) json["calls"] = ToJson(tally.calls);
  return json;
}

Tally ReadTally(const Field& field) {
  Tally tally = {.cases = field["cases"].Count(),
                 .really_checked = field["really_checked"].Count(),
                 .skipped = field["skipped"].Count(),
                 .seconds = field["seconds"].Number(),
                 .coverage = ReadCoverage(field["coverage"]),
                 .judged_elements = field["elements"]["judged"].Count(),
                 .undetermined_elements = field["elements"]["undetermined"].Count()};
  if (!(tally.seconds >= 0 && tally.seconds <= kMostSeconds))
    field["seconds"].Fail("is no length of time");
  for (size_t i = 0; i < tally.outcomes.size(); ++i) {
    tally.outcomes[i] = field["outcomes"][NameOf(static_cast<Outcome>(i))].Count();
  }
  for (const auto& [key, count] : kHardCounts) {
    tally.hard.*count = field["passed_with_values"][key].Count();
  }
  for (const auto& [program, count] : field["variants"].Members()) {
    tally.variants[program] = count.Count();
  }
  tally.errors = ReadMessageCounts(field["errors"]);
  // Format 1 has none of these.
  tally.passed = PassedCases::Read(field["passed"]);
  if (field.Has("resized")) tally.resized = field["resized"].Count();
  if (field.Has("calls")) tally.calls = ReadTrialsByCall(field["calls"]);
  if (field.Has("evidence")) tally.evidence = ReadEvidence(field["evidence"]);
  if (field.Has("passed_unjudged")) tally.passed_unjudged = field["passed_unjudged"].Count();
  if (field.Has("values_by_op")) tally.values_by_op = ReadValuesByOp(field["values_by_op"]);
  return tally;
}

}  // namespace tilefuzz
