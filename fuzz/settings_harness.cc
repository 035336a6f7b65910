// Harnesses for expressions, sweep files and known issues.
#include <algorithm>

#include "core/file.h"
#include "corpus/case_id.h"
#include "corpus/known/known.h"
#include "features/features.h"
#include "fuzz/harness.h"
#include "sweeps/settings/sweep_file.h"

namespace tilefuzz::fuzz {
namespace {

// If a pin rejected a value of a step that matches the expression, that step could never be drawn.
void RequirePinsAdmit(const std::vector<Pin>& pins, const StepView& step) {
  for (const Pin& pin : pins) {
    const Feature* feature = FindFeature(pin.feature);
    if (feature == nullptr || !feature->value) continue;
    const MaybeValue value = feature->value(step);
    Require(!value || pin.accepts(*value), "a pin accepts what its expression holds of");
  }
}

void RequireSavesTheSame(const Suite& suite) {
  const std::string saved = SavedText(suite);
  Suite again;
  Require(
      VisitJson(saved,
                [&](const Field& root) { ReadSuiteSettings(root, /*format=*/2, "", {}, again); }),
      "saved settings load");
  Require(SavedText(again) == saved, "saved settings load as the same settings");
}

// An entry may name any file as its case.
bool NamesFileOutsideItsFolder(std::string_view text) {
  bool outside = false;
  VisitJson(text, [&](const Field& root) {
    for (const Field& entry : root["issues"].Items()) {
      const Field c = entry["case"];
      outside |= c.is_string() && SafeFileName(c.String()) != c.String();
    }
  }).IgnoreError();
  return outside;
}

std::vector<KnownIssue> Reread(const std::string& path) {
  const auto issues = ParseKnownIssues(ReadFile(path).value(), ScratchFolder());
  Require(issues.status(), "a file loads after entries were added");
  return *issues;
}

void RequireCanBeAddedTo(std::string_view text, const std::vector<KnownIssue>& old) {
  const KnownIssue fresh = {.id = "fresh",
                            .condition = ParseCondition("w == 40507").value(),
                            .properties = {Property::kFits}};
  const std::string path = ScratchFile("known.json", text);
  const absl::StatusOr<int> added = AddKnownIssues({&fresh, 1}, path);
  Require(added.status(), "an entry can be added to a file that loads");
  const std::vector<KnownIssue> now = Reread(path);
  Require(now.size() == old.size() + *added, "the file has as many more entries as were added");
  Require(std::ranges::equal(old, std::span(now).first(old.size()), {}, &KnownIssue::id,
                             &KnownIssue::id),
          "the old entries stay");
}

void RequireCanBeCopied(const std::vector<KnownIssue>& issues) {
  const std::string path = ScratchFile("copy.json", R"({"format": 1, "issues": []})");
  Require(AddKnownIssues(issues, path).status(), "entries can be added to an empty file");
  Require(AddKnownIssues(issues, path).value_or(-1) == 0, "no entry is added twice");
}

}  // namespace

bool FuzzExpression(std::string_view text) {
  const absl::StatusOr<Expression> expression = ParseCondition(text);
  if (!expression.ok()) return false;
  std::vector<Expression> clauses;
  for (const Expression& clause : expression->Clauses()) {
    absl::StatusOr<Expression> again = ParseCondition(clause.text());
    Require(again.status(), "a clause is an expression");
    clauses.push_back(*std::move(again));
  }
  const std::vector<Pin> pins = expression->Pins();
  for (size_t i = text.size() % 8; i < SampleCases().size(); i += 8) {
    const std::vector<TracedStep> traced = Trace(SampleCases()[i]);
    const StepView step = {SampleCases()[i], traced.size() - 1, traced.back()};
    const bool holds = Holds(*expression, step);
    Require(holds == std::ranges::all_of(clauses, [&](const auto& x) { return Holds(x, step); }),
            "an expression holds just if its clauses do");
    if (holds) RequirePinsAdmit(pins, step);
  }
  return true;
}

Seeds ExpressionSeeds() {
  Seeds seeds = {
      "op in [sum, mean] && layout == tile && w % 32 != 0 && !(strategy == interleaved || rank < "
      "2)",
      "1 in args.dim && args.dim[-1] >= len(args.dim) - 1 && args.keepdim",
      "args.stride == [1, 2] || args.stride != 1 && in1.dtype != out.dtype",
      "(h + 31) / 32 * 2 <= cores && -w > -1e3 && (padding == nan || padding < inf) && true"};
  for (const FeatureEntry& entry : ListFeatures()) {
    if (FindFeature(entry.name) != nullptr) seeds.push_back(Cat("has(", entry.name, ")"));
  }
  return seeds;
}

bool FuzzSweep(std::string_view text) {
  absl::StatusOr<Sweep> sweep = ParseSweep(text, "folder");
  if (!sweep.ok()) return false;
  ShareBudget(*sweep, std::vector<int64_t>(sweep->suites.size(), std::ssize(text)));
  for (const Suite& suite : sweep->suites) {
    Require(suite.budget.given(), "every suite gets a budget");
    Require(PropertiesNamed(suite.properties).status(), "a suite's properties exist");
    RequireSavesTheSame(suite);
    ReplayFlags(suite);
  }
  return true;
}

Seeds SweepSeeds() {
  return ReadSeeds({"fuzz/seeds/sweep", "sweeps/gate.json", "sweeps/nightly.json"});
}

bool FuzzKnownIssues(std::string_view text) {
  [[maybe_unused]] static const std::string named_by_seeds =
      ScratchFile("case.json", SavedText(SampleCases()[0]));
  if (NamesFileOutsideItsFolder(text)) return false;
  const auto issues = ParseKnownIssues(text, ScratchFolder());
  if (!issues.ok()) return false;
  for (const KnownIssue& issue : *issues) {
    issue.AppliesTo({.name = "ttnn", .version = "0.81.1"});
    const Case& c = issue.c ? *issue.c : SampleCases()[0];
    Verdict verdict = {.outcome = Outcome::kError, .message = issue.message};
    if (!issue.properties.empty()) {
      verdict.outcome = Outcome::kFail;
      verdict.property = issue.properties[0];
    }
    const bool is_listed = issue.only.empty() || issue.only.contains(CaseId(c));
    Require(issue.Describes(c, verdict) == (is_listed && HoldsAt(issue.condition, c, verdict.step)),
            "an entry describes its own message, where its condition holds");
  }
  RequireCanBeAddedTo(text, *issues);
  RequireCanBeCopied(*issues);
  return true;
}

Seeds KnownIssueSeeds() { return ReadSeeds({"fuzz/seeds/known"}); }

}  // namespace tilefuzz::fuzz
