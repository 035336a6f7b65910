#include "sweeps/symptom.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/limits.h"
#include "core/spec_json.h"
#include "generators/simpler.h"
#include "ops/read_case.h"
#include "properties/verdict_json.h"
#include "sweeps/count.h"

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
  const auto plainest = std::ranges::min_element(samples, {}, ProgramsAndSteps);
  if (plainest > rest) *rest = std::move(*plainest);
  samples.erase(plainest >= rest ? rest + 1 : rest, samples.end());
}

Json ToJson(const Diagnosis& diagnosis) {
  Json json = {{"reproduces", NameOf(diagnosis.confirmation.reproduces)},
               {"after", Json::array()},
               {"shrunk", ToJson(diagnosis.shrunk)},
               {"suffices", diagnosis.suffices}};
  for (const Case& c : diagnosis.confirmation.earlier) json["after"].push_back(ToJson(c));
  if (diagnosis.root) json["root"] = ToJson(*diagnosis.root);
  if (diagnosis.rule) json["rule"] = ToJson(*diagnosis.rule);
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
  return diagnosis;
}

Json ToJson(const Sample& sample) {
  Json json = {
      {"index", sample.index}, {"drawn", ToJson(sample.drawn)}, {"earlier", sample.earlier}};
  if (sample.diagnosis) json["diagnosis"] = ToJson(*sample.diagnosis);
  return json;
}

Sample ReadSample(const Field& field) {
  Sample sample = {field["index"].Count(), ReadFailure(field["drawn"])};
  for (const Field& index : field["earlier"].Items()) sample.earlier.push_back(index.Count());
  if (field["diagnosis"].present()) sample.diagnosis = ReadDiagnosis(field["diagnosis"]);
  return sample;
}

}  // namespace

void Symptom::Add(Sample sample) {
  ++count;
  if (sightings.size() < kKeptSightings) {
    sightings.push_back({sample.index, sample.drawn.verdict.step});
  }
  ops.insert(FailingOp(sample.drawn));
  samples.push_back(std::move(sample));
  DropSpareSamples(samples);
}

void Symptom::Merge(Symptom other) {
  AddTo(count, other.count);
  ops.merge(other.ops);
  JoinByIndex(samples, std::move(other.samples));
  DropSpareSamples(samples);
  JoinByIndex(sightings, std::move(other.sightings));
  sightings.resize(std::min(sightings.size(), kKeptSightings));
  cover = EitherCover(cover, other.cover);
}

std::string EitherCover(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return "";
  const bool a_has_b = Cat(" || ", a, " || ").find(Cat(" || ", b, " || ")) != std::string::npos;
  return a_has_b ? a : Cat(a, " || ", b);
}

const Sample& Symptom::plainest() const {
  return *std::ranges::min_element(samples, {}, ProgramsAndSteps);
}

std::span<const Sample> Symptom::studied() const {
  const auto last = std::ranges::find_if(
      samples, [](const Sample& sample) { return sample.diagnosis && sample.diagnosis->suffices; });
  return {samples.begin(), last == samples.end() ? last : last + 1};
}

const Sample& Symptom::best() const {
  return *std::ranges::min_element(studied(), {}, [](const Sample& sample) {
    return std::pair(sample.reproduces(), ComplexityOf(sample.best().c));
  });
}

const std::string& FailingOp(const Failure& failure) {
  return failure.c.steps[failure.verdict.step].op;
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
  Json json = {{"id", symptom.id},          {"known", symptom.known}, {"link", symptom.link},
               {"count", symptom.count},    {"cover", symptom.cover}, {"ops", symptom.ops},
               {"sightings", Json::array()}};
  for (const auto& [index, step] : symptom.sightings) json["sightings"].push_back({index, step});
  for (const Sample& sample : symptom.samples) json["samples"].push_back(ToJson(sample));
  return json;
}

Symptom ReadSymptom(const Field& field) {
  Symptom symptom = {.id = field["id"].String(),
                     .known = field["known"].Bool(),
                     .link = field["link"].String(),
                     .count = field["count"].Count(),
                     .cover = field["cover"].String()};
  for (const std::string& op : field["ops"].Strings()) symptom.ops.insert(op);
  for (const Field& sample : field["samples"].Items(1)) {
    symptom.samples.push_back(ReadSample(sample));
  }
  for (const Field& sighting : field["sightings"].Items()) {
    const std::vector<Field> pair = sighting.Items(2, 2);
    symptom.sightings.push_back(
        {pair[0].Count(), static_cast<int>(pair[1].Integer(0, kMaxSteps - 1))});
  }
  return symptom;
}

}  // namespace tilefuzz
