#include "reports/export/bug_report.h"

#include <nlohmann/json.hpp>

#include "core/version.h"
#include "ops/spec/write_case.h"
#include "reports/export/pytest_calls.h"
#include "reports/export/pytest_file.h"
#include "reports/markdown.h"

namespace tilefuzz {
namespace {

std::string Section(std::string_view title, std::string_view body) {
  return Cat("\n## ", title, "\n\n", body);
}

std::string Paragraph(std::string_view label, const std::string& text) {
  return text.empty() ? "" : Cat("\n", label, MarkdownText(text), "\n");
}

std::string Title(const Case& c, const Found& found) {
  constexpr size_t kLongestMessage = 120;
  const std::string op = MarkdownCode(c.steps.back().op);
  const std::string line = found.message.substr(0, found.message.find('\n'));
  const size_t end =
      line.size() <= kLongestMessage ? line.size() : line.rfind(' ', kLongestMessage);
  return Cat("# ", op, ": ", MarkdownText(line.empty() ? c.name : line.substr(0, end)),
             end < line.size() ? " ..." : "", "\n");
}

// The correct result, according to the reference.
std::string RightResult(const Case& c, const Chip& chip) {
  const auto refusal = [](const absl::Status& why) {
    return Cat("A refusal with a message, since the case is invalid: ", MessageOf(why), ".");
  };
  for (const Input& input : c.tensors) {
    const absl::Status valid = ResolvePlacement(input.spec, chip).status();
    if (!valid.ok()) return refusal(valid);
  }
  const std::vector<TracedStep> steps = Trace(c);
  for (const TracedStep& step : steps) {
    if (const absl::Status valid = python::CheckValid(step, chip); !valid.ok())
      return refusal(valid);
  }
  const absl::StatusOr<Inferred>& last = steps.back().inferred;
  if (!last.ok()) return Cat("A result or a refusal: ", MessageOf(last.status()), ".");
  return Cat("An output of shape ", last->output.shape,
             c.shapes_only ? "." : ", with the values that torch gives.");
}

std::string ExpectedResult(const Case& c, const Found& found, const Chip& chip) {
  std::string right = MarkdownText(RightResult(c, chip)) + "\n";
  if (!found.property) return right;
  return Cat(right, "\nThe property that does not hold is ", MarkdownCode(NameOf(*found.property)),
             ": ", "\"", MarkdownText(SummaryOf(*found.property)), "\".\n");
}

std::string ActualResult(const Found& found) {
  if (found.message.empty()) {
    return "No failure is recorded. `tilefuzz export --markdown --target ...` checks the case.\n";
  }
  return MarkdownFence(found.message, "text") + Paragraph("The outcome can vary. ", found.unstable);
}

std::string Rule(const Found& found) {
  if (found.rule.empty()) return "Not known. `tilefuzz explain` finds it by experiment.\n";
  return Cat("It fails when\n\n", MarkdownFence(found.rule, "text"), Paragraph("", found.evidence),
             Paragraph("Workaround: ", found.workaround));
}

// Names the release, the version's first word, even if it is the default, which may change.
std::string TtnnFlag(const Found& found) {
  const bool has_no_hardware = found.target == "ttnn-dry" || found.target == "ttnn-sim";
  const std::string release = found.version.substr(0, found.version.find(' '));
  return has_no_hardware && !release.empty() ? " --ttnn " + ShellQuote(release) : "";
}

std::string ReplayCommand(const Found& found) {
  const bool is_model = found.target.empty() || found.target == "model";
  return Cat("tilefuzz replay case.json", is_model ? "" : " --target " + ShellQuote(found.target),
             TtnnFlag(found),
             found.faults.empty() ? "" : " --inject " + ShellQuote(Join(found.faults, ",")));
}

std::string Repro(Case c, const Found& found, const std::string& test) {
  const bool elsewhere = !found.target.empty() && !found.target.starts_with("ttnn");
  c.notes.clear();
  return Cat(elsewhere ? "This was not found on TTNN. The same calls on TTNN, as a pytest file:"
                       : "Run this file with `pytest`. It needs only torch and ttnn.",
             "\n\n", MarkdownFence(test, "python"),
             "\nWith tilefuzz, save this as `case.json`:\n\n",
             MarkdownFence(ToJsonDocument(ToJson(c)), "json"), "\n",
             MarkdownFence(ReplayCommand(found), "sh"));
}

std::string Versions(const Case& c, const Found& found, const Chip& chip) {
  std::vector<std::vector<std::string>> rows = {{"What", "Which"}};
  const auto add = [&](std::string_view label, std::string_view text) {
    if (!text.empty()) rows.push_back({std::string(label), MarkdownText(text)});
  };
  add("Target", found.target);
  add("Version", found.version);
  add("Injected faults", Join(found.faults));
  add("Chip", chip.name);
  add("tilefuzz", kVersion);
  add("Seed of the run", found.seed);
  add("Case", c.name);
  add("Source", c.source);
  return MarkdownTable(rows);
}

}  // namespace

absl::StatusOr<std::string> BugReport(const Case& c, const Found& found, const Chip& chip) {
  ASSIGN_OR_RETURN(const std::string test, PytestFile(c, found, chip));
  return Cat(Title(c, found), "\n", MarkdownFence(ToString(c), "text"),
             Section("Expected", ExpectedResult(c, found, chip)),
             Section("Actual", ActualResult(found)), Section("Rule", Rule(found)),
             Section("Repro", Repro(c, found, test)),
             Section("Versions", Versions(c, found, chip)));
}

}  // namespace tilefuzz
