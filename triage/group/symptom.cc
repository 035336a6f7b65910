#include "triage/group/symptom.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/case/limits.h"
#include "core/count.h"
#include "core/hash.h"
#include "corpus/case_id.h"
#include "generators/shrink/simpler.h"
#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"
#include "properties/verdict_json.h"

namespace tilefuzz {
namespace {

template <typename T>
void JoinByIndex(std::vector<T>& kept, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(kept));
  std::ranges::sort(kept, {}, &T::index);
}

std::pair<size_t, size_t> ProgramsAndSteps(const Sample& sample) {
  return {sample.drawn.verdict.activity.programs.size(), sample.drawn.c.steps.size()};
}

void DropSpareSamples(std::vector<Sample>& samples) {
  if (samples.size() <= Symptom::kFirstSamples) return;
  const auto rest = samples.begin() + Symptom::kFirstSamples;
  const auto simplest = std::ranges::min_element(samples, {}, ProgramsAndSteps);
  if (simplest > rest) *rest = std::move(*simplest);
  samples.erase(simplest >= rest ? rest + 1 : rest, samples.end());
}

// A letter for each Effect.
constexpr std::string_view kEffectLetters = "?ck";

Effects ReadEffects(const Field& field) {
  Effects effects;
  for (const char letter : field.String()) {
    const size_t effect = kEffectLetters.find(letter);
    if (effect == std::string_view::npos)
      field.Fail(Cat("has other letters than ", kEffectLetters));
    effects.push_back(static_cast<Effect>(effect));
  }
  return effects;
}

Json ToJson(const Scope& scope) {
  Json json = {{"conditions", scope.conditions},
               {"passed_ids", scope.passed_ids},
               {"passed_cases", Json::array()}};
  for (const Case& c : scope.passed_cases) json["passed_cases"].push_back(ToJson(c));
  return json;
}

Scope ReadScope(const Field& field) {
  Scope scope;
  for (const std::string& text : field["conditions"].Strings()) scope.conditions.insert(text);
  for (const std::string& id : field["passed_ids"].Strings()) scope.passed_ids.insert(id);
  for (const Field& c : field["passed_cases"].Items()) scope.passed_cases.push_back(ReadCase(c));
  return scope;
}

int ReadResized(const Field& field) {
  return field.present() ? static_cast<int>(field.Integer(0, std::numeric_limits<int>::max())) : 0;
}

// Format 1 has only the index and the step.
Symptom::Occurrence ReadOccurrence(const Field& field) {
  const std::vector<Field> parts = field.Items(2, 5);
  return {parts[0].Count(), static_cast<int>(parts[1].Integer(0, kMaxSteps - 1)),
          parts.size() > 2 ? parts[2].String() : "", parts.size() > 3 && parts[3].Bool(),
          parts.size() > 4 ? ReadResized(parts[4]) : 0};
}

Json ToJson(const Diagnosis& diagnosis) {
  Json json = {{"reproduces", NameOf(diagnosis.confirmation.reproduces)},
               {"after", Json::array()},
               {"shrunk", ToJson(diagnosis.shrunk)},
               {"suffices", diagnosis.is_last_needed}};
  for (const Case& c : diagnosis.confirmation.earlier) json["after"].push_back(ToJson(c));
  if (diagnosis.root) json["root"] = ToJson(*diagnosis.root);
  if (diagnosis.rule) json["rule"] = ToJson(*diagnosis.rule);
  if (diagnosis.effects) {
    std::string letters;
    for (const Effect effect : *diagnosis.effects)
      letters += kEffectLetters[static_cast<size_t>(effect)];
    json["effects"] = letters;
  }
  if (diagnosis.realistic) json["realistic"] = ToJson(*diagnosis.realistic);
  for (const auto& [release, outcome] : diagnosis.earlier_releases)
    json["earlier_releases"][release] = NameOf(outcome);
  if (diagnosis.cut_short) json["cut_short"] = true;
  return json;
}

Diagnosis ReadDiagnosis(const Field& field) {
  Diagnosis diagnosis = {{field["reproduces"].Enum<Reproduces>()},
                         ReadFailure(field["shrunk"]),
                         field["suffices"].Bool()};
  for (const Field& c : field["after"].Items()) {
    diagnosis.confirmation.earlier.push_back(ReadCase(c));
  }
  if (field["root"].present()) diagnosis.root = ReadFailure(field["root"]);
  if (field["rule"].present()) diagnosis.rule = ReadExplanation(field["rule"]);
  if (field.Has("effects")) diagnosis.effects = ReadEffects(field["effects"]);
  if (field.Has("realistic")) diagnosis.realistic = ReadFailure(field["realistic"]);
  if (field.Has("earlier_releases")) {
    for (const auto& [release, outcome] : field["earlier_releases"].Members())
      diagnosis.earlier_releases.push_back({release, outcome.Enum<Outcome>()});
  }
  diagnosis.cut_short = field.Has("cut_short") && field["cut_short"].Bool();
  return diagnosis;
}

Json ToJson(const Sample& sample) {
  Json json = {
      {"index", sample.index}, {"drawn", ToJson(sample.drawn)}, {"earlier", sample.earlier}};
  if (sample.diagnosis) json["diagnosis"] = ToJson(*sample.diagnosis);
  if (sample.resized > 0) json["resized"] = sample.resized;
  return json;
}

Sample ReadSample(const Field& field) {
  Sample sample = {field["index"].Count(), ReadFailure(field["drawn"])};
  for (const Field& index : field["earlier"].Items()) sample.earlier.push_back(index.Count());
  if (field["diagnosis"].present()) sample.diagnosis = ReadDiagnosis(field["diagnosis"]);
  sample.resized = ReadResized(field["resized"]);
  return sample;
}

}  // namespace

void Symptom::Add(Sample sample) {
  ++count;
  if (occurrences.size() < kKeptOccurrences) {
    occurrences.push_back({.index = sample.index,
                           .step = sample.drawn.verdict.step,
                           .case_id = CaseId(sample.drawn.c),
                           .resized = sample.resized});
  }
  ops.insert(FailingOp(sample.drawn));
  samples.push_back(std::move(sample));
  DropSpareSamples(samples);
}

void Symptom::Merge(Symptom other) {
  if (other.first_case() < first_case()) {
    id = other.id;
    finding_id = other.finding_id;
  }
  AddTo(count, other.count);
  ops.merge(other.ops);
  JoinByIndex(samples, std::move(other.samples));
  DropSpareSamples(samples);
  JoinByIndex(occurrences, std::move(other.occurrences));
  occurrences.resize(std::min(occurrences.size(), kKeptOccurrences));
  scope.Merge(std::move(other.scope));
}

void Scope::Merge(Scope other) {
  conditions.merge(other.conditions);
  passed_ids.merge(other.passed_ids);
  if (passed_cases.empty()) passed_cases = std::move(other.passed_cases);
}

const Sample& Symptom::simplest() const {
  return *std::ranges::min_element(samples, {}, ProgramsAndSteps);
}

std::span<const Sample> Symptom::triaged() const {
  const auto last = std::ranges::find_if(samples, [](const Sample& sample) {
    return sample.diagnosis && sample.diagnosis->is_last_needed;
  });
  return {samples.begin(), last == samples.end() ? last : last + 1};
}

const Sample& Symptom::best() const {
  return *std::ranges::min_element(triaged(), {}, [](const Sample& sample) {
    return std::pair(sample.reproduces(), ComplexityOf(sample.best().c));
  });
}

std::string IdOfFailure(const Failure& first) {
  const Verdict& verdict = first.verdict;
  const std::string evidence = Signature(verdict) + (NamesItsCause(verdict) ? "" : CaseId(first.c));
  return SafeFileName(Cat(verdict.stage, "-", *verdict.property, "-", ShortHash(evidence)));
}

Json ToJson(const Failure& failure) {
  return {{"case", ToJson(failure.c)}, {"verdict", FailedVerdictToJson(failure.verdict)}};
}

Failure ReadFailure(const Field& field) {
  Failure failure = {ReadCase(field["case"]), ReadFailedVerdict(field["verdict"])};
  if (failure.verdict.step >= std::ssize(failure.c.steps)) {
    field["verdict"]["step"].Fail("the case has no such step");
  }
  return failure;
}

Json ToJson(const Symptom& symptom) {
  Json json = {{"id", symptom.id},          {"known", symptom.known},
               {"link", symptom.link},      {"count", symptom.count},
               {"ops", symptom.ops},        {"scope", ToJson(symptom.scope)},
               {"sightings", Json::array()}};
  if (!symptom.finding_id.empty()) json["finding_id"] = symptom.finding_id;
  for (const auto& [index, step, case_id, in_scope, resized] : symptom.occurrences) {
    json["sightings"].push_back({index, step, case_id, in_scope});
    if (resized > 0) json["sightings"].back().push_back(resized);
  }
  for (const Sample& sample : symptom.samples) json["samples"].push_back(ToJson(sample));
  return json;
}

Symptom ReadSymptom(const Field& field) {
  Symptom symptom = {.id = field["id"].String(),
                     .finding_id = field["finding_id"].StringOr(""),
                     .known = field["known"].Bool(),
                     .link = field["link"].String(),
                     .count = field["count"].Count()};
  for (const std::string& op : field["ops"].Strings()) symptom.ops.insert(op);
  for (const Field& sample : field["samples"].Items(1)) {
    symptom.samples.push_back(ReadSample(sample));
  }
  symptom.kind = symptom.known ? symptom.id : Signature(symptom.samples[0].drawn.verdict);
  for (const Field& occurrence : field["sightings"].Items()) {
    symptom.occurrences.push_back(ReadOccurrence(occurrence));
  }
  if (field.Has("scope")) symptom.scope = ReadScope(field["scope"]);
  return symptom;
}

}  // namespace tilefuzz
