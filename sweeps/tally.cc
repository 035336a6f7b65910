#include "sweeps/tally.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/tile.h"
#include "sweeps/count.h"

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

void AddErrors(std::map<std::string, Tally::Errors>& kinds, const Tally::Errors& more) {
  const std::string kind = WithoutNumbers(more.message);
  if (kinds.size() >= Tally::kMostKindsOfError && !kinds.contains(kind)) return;
  Tally::Errors& errors = kinds[kind];
  int64_t count = errors.count;
  AddTo(count, more.count);
  if (errors.count == 0 || more.first_case < errors.first_case) errors = more;
  errors.count = count;
}

}  // namespace

void Tally::Add(int64_t index, const Case& c, const Verdict& verdict, bool with_values) {
  ++cases;
  ++outcomes[static_cast<size_t>(verdict.outcome)];
  really_checked += verdict.really_checked() ? 1 : 0;
  AddTo(judged_elements, verdict.judged_elements);
  AddTo(undetermined_elements, verdict.undetermined_elements);
  for (const std::string& program : verdict.activity.programs) ++variants[program];
  if (verdict.outcome == Outcome::kPass && with_values) CountHardCase(c, verdict, hard);
  if (verdict.outcome == Outcome::kError) AddErrors(errors, {1, index, verdict.message});
}

void Tally::Merge(const Tally& other) {
  AddTo(cases, other.cases);
  AddTo(really_checked, other.really_checked);
  AddTo(skipped, other.skipped);
  seconds = std::min(seconds + other.seconds, kMostSeconds);
  for (size_t i = 0; i < outcomes.size(); ++i) AddTo(outcomes[i], other.outcomes[i]);
  for (const auto& [key, count] : kHardCounts) AddTo(hard.*count, other.hard.*count);
  coverage.Merge(other.coverage);
  AddTo(judged_elements, other.judged_elements);
  AddTo(undetermined_elements, other.undetermined_elements);
  for (const auto& [program, count] : other.variants) AddTo(variants[program], count);
  for (const auto& [kind, more] : other.errors) AddErrors(errors, more);
}

Json CountsToJson(const Tally& tally) {
  Json json = {{"cases", tally.cases}, {"seconds", std::round(tally.seconds * 1000) / 1000}};
  for (size_t i = 0; i < tally.outcomes.size(); ++i) {
    json["outcomes"][NameOf(static_cast<Outcome>(i))] = tally.outcomes[i];
  }
  json["really_checked"] = tally.really_checked;
  json["skipped"] = tally.skipped;
  json["errors"] = Json::array();
  for (const auto& [kind, errors] : tally.errors) {
    json["errors"].push_back(
        {{"message", errors.message}, {"count", errors.count}, {"first_case", errors.first_case}});
  }
  for (const auto& [key, count] : kHardCounts) json["passed_with_values"][key] = tally.hard.*count;
  json["elements"] = {{"judged", tally.judged_elements},
                      {"undetermined", tally.undetermined_elements}};
  json["variants"] = tally.variants;
  return json;
}

Json ToJson(const Tally& tally) {
  Json json = CountsToJson(tally);
  json["coverage"] = ToJson(tally.coverage);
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
  for (const Field& errors : field["errors"].Items()) {
    AddErrors(tally.errors,
              {errors["count"].Count(), errors["first_case"].Count(), errors["message"].String()});
  }
  return tally;
}

}  // namespace tilefuzz
