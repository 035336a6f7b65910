// Harnesses for cases, case files and chips.
#include <algorithm>

#include "core/file.h"
#include "corpus/case_files.h"
#include "features/features.h"
#include "fuzz/harness.h"
#include "generators/generator.h"
#include "generators/shrink/simpler.h"
#include "ops/spec/read_case.h"
#include "properties/check.h"
#include "reports/export/bug_report.h"
#include "reports/export/pytest_file.h"
#include "reports/terminal/tensor_ascii.h"
#include "targets/model/model_target.h"

namespace tilefuzz::fuzz {
namespace {

void ReadEveryFeature(const Case& c) {
  const std::vector<TracedStep> traced = Trace(c);
  const StepView step = {c, traced.size() - 1, traced.back()};
  for (const Feature& feature : AllFeatures()) {
    if (feature.value) feature.value(step);
    if (feature.list) feature.list(step);
  }
}

bool IsQuickWithValues(const Case& c) {
  constexpr int64_t kMostElements = 1 << 14;
  const auto is_small = [](const TensorSpec& spec) {
    return PaddedShapeOf(spec).elements() <= kMostElements &&
           spec.memory.shard_shape.Product() <= kMostElements;
  };
  return std::ranges::all_of(c.tensors, is_small, &Input::spec) &&
         std::ranges::all_of(Trace(c), [&](const TracedStep& step) {
           return !step.inferred.ok() ||
                  (is_small(step.inferred->output) && step.inferred->work <= 16 * kMostElements);
         });
}

void RequireModelIsRight(const Case& c, const Chip& chip) {
  static const std::unique_ptr<Target> model = MakeModelTarget();
  const Verdict verdict = Check(c, *model, {.chip = &chip, .shapes_only = !IsQuickWithValues(c)});
  Require(!verdict.failed(),
          Cat("the device model passes without faults: ", verdict.FullMessage()));
}

// What `replay`, `show`, `export` and `shrink` do.
void UseCase(const Case& c) {
  RequireSavesTheSame(c);
  ReadEveryFeature(c);
  const Chip chip = HasExtension(c.chip, ".json") ? DefaultChip() : LoadChip(c.chip).value();
  for (const Input& tensor : c.tensors) DrawTensor(tensor.spec, chip);
  if (!CheckLimits(c, /*shapes_only=*/true).ok()) return;
  RequireModelIsRight(c, chip);
  if (!CheckLimits(c, /*shapes_only=*/false).ok()) return;
  // Each input gets only one of these, to keep the harness fast. An export computes values.
  const size_t choice = SavedText(c).size();
  if (choice % 3 == 0) {
    const std::optional<Case> simpler = SimplerCases(c, chip, choice / 3).Next();
    if (simpler) RequireSavesTheSame(*simpler);
  } else if (c.shapes_only || IsQuickWithValues(c)) {
    const Found found = ReadFound(c);
    (choice % 3 == 1 ? BugReport(c, found, chip) : PytestFile(c, found, chip)).IgnoreError();
  }
}

bool FuzzChip(std::string_view text) {
  const absl::StatusOr<Chip> chip = LoadChip(ScratchFile("chip.json", text));
  if (!chip.ok()) return false;
  const Generator generator = Generator::Make({.max_elements = 1024, .chip = *chip}).value();
  RequireModelIsRight(generator.Generate(chip->cores(), std::ssize(text)).value(), *chip);
  return true;
}

bool FuzzLines(std::string_view text) {
  const std::string path = ScratchFile("cases.jsonl", text);
  CaseFiles files({&path, 1});
  bool loaded = false;
  while (const std::optional<CaseText> line = files.Next()) {
    Require(line->line <= std::ranges::count(text, '\n') + 1, "a case is on a line of the file");
    loaded |= line->Parse().ok();
  }
  return loaded;
}

}  // namespace

bool FuzzCase(std::string_view text) {
  const absl::StatusOr<Case> c = ParseCase(text);
  if (c.ok()) UseCase(*c);
  return c.ok() || FuzzChip(text) || FuzzLines(text);
}

Seeds CaseSeeds() {
  Seeds seeds =
      ReadSeeds({"core/chips", "corpus/cases/faults", "corpus/cases/ttnn", "fuzz/seeds/case"});
  for (const Case& c : SampleCases()) seeds.push_back(SavedText(c));
  seeds.push_back(Cat("\xEF\xBB\xBF# Two cases\r\n", seeds.back(), "\r\n\r\n", seeds.back()));
  return seeds;
}

}  // namespace tilefuzz::fuzz
