#include "reports/export/bug_report.h"

#include <nlohmann/json.hpp>

#include "core/version.h"
#include "ops/spec/write_case.h"
#include "properties/harm.h"
#include "properties/headline.h"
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

std::string Title(const Case& c, const Found& found, const Chip& chip) {
  if (!found.property)
    return Cat("# [ops]: ", MarkdownText(Cat(c.steps.back().op, ": ", c.name)), "\n");
  const Verdict verdict = {.property = found.property,
                           .step = static_cast<int>(Trace(c).size()) - 1,
                           .stage = found.in_upload ? "upload" : "",
                           .message = found.message};
  return Cat("# [ops]: ", MarkdownText(HeadlineOf(c, chip, verdict)), "\n");
}

// One of those in tt-metal's form for bug reports.
std::string_view IssueType(const Found& found) {
  if (!found.property) return "Other";
  if (found.property == Property::kTerminates)
    return found.unstable.empty() ? "Deterministic Hang" : "Non-Deterministic Hang";
  if (found.property == Property::kFits) return "Out of Memory";
  const Harm harm = HarmOf(*found.property);
  if (harm == Harm::kWrongResult) return "Bad Outputs";
  return harm == Harm::kCrashOrHang || harm == Harm::kValidCallRefused ? "Runtime Crash" : "Other";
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
  std::vector<Shape> shapes(last->count());
  for (size_t i = 0; i < shapes.size(); ++i) shapes[i] = last->at(i).output.shape;
  return Cat(shapes.size() == 1 ? "An output of shape " : "Outputs of shapes ", Join(shapes),
             c.shapes_only ? "." : ", with the values that torch gives.");
}

std::string ExpectedResult(const Case& c, const Found& found, const Chip& chip) {
  const bool says_more = found.property == Property::kSpec ||
                         found.property == Property::kMemorySafe ||
                         found.property == Property::kRoundTrip ||
                         (found.property && IsCheckedByRerun(*found.property));
  return MarkdownText(Cat(RightResult(c, chip),
                          says_more ? Cat(" ", SummaryOf(*found.property), ".") : "")) +
         "\n";
}

std::string ActualResult(const Found& found) {
  if (found.message.empty()) {
    return "No failure is recorded. `tilefuzz export --markdown --target ...` checks the case.\n";
  }
  return MarkdownFence(found.message, "text");
}

std::string Rule(const Found& found) {
  return Cat(found.rule.empty() ? "" : "\nIt fails when\n\n" + MarkdownFence(found.rule, "text"),
             Paragraph("", found.evidence), Paragraph("Workaround: ", found.workaround));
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

std::string Steps(const Found& found, const std::string& test) {
  const bool elsewhere = !found.target.empty() && !found.target.starts_with("ttnn");
  return Cat(elsewhere ? "This was not found on TTNN. The same calls on TTNN, as a pytest file:"
                       : "Save this as `test_repro.py`, inside tt-metal's tests or anywhere, and "
                         "run `pytest test_repro.py`.",
             "\n\n", MarkdownFence(test, "python"));
}

std::string InputData(Case c, const Found& found) {
  c.notes.clear();
  return Cat("The test makes its own. To replay it with tilefuzz, save this as `case.json`:\n\n",
             MarkdownFence(ToJsonLine(ToJson(c)), "json"), "\n",
             MarkdownFence(ReplayCommand(found), "sh"));
}

std::string SystemDetails(const Found& found, const Chip& chip) {
  std::vector<std::vector<std::string>> rows = {{"Component / Area", "ops"}};
  const auto add = [&](std::string_view label, std::string_view text) {
    if (!text.empty()) rows.push_back({std::string(label), MarkdownText(text)});
  };
  const bool has_no_card = found.target == "ttnn-dry" || found.target == "ttnn-sim";
  add("Issue Type", IssueType(found));
  add("Frequency", found.unstable.empty() ? "Always" : found.unstable);
  add("Software Versions",
      found.target.empty()
          ? ""
          : Cat(found.target.starts_with("ttnn") ? "TTNN" : found.target, " ", found.version));
  add("Injected faults", Join(found.faults));
  add("Hardware Details", Cat(chip.name, has_no_card ? "; not run on a card" : ""));
  add("Is this a regression?", found.earlier_releases.empty() ? "Unknown" : found.earlier_releases);
  add("tilefuzz", kVersion);
  return MarkdownTable(rows);
}

}  // namespace

absl::StatusOr<std::string> BugReport(const Case& c, const Found& found, const Chip& chip) {
  ASSIGN_OR_RETURN(const std::string test, PytestFile(c, found, chip));
  const std::string at_real_size = found.at_real_size.empty()
                                       ? ""
                                       : "\nIt also fails at the sizes of a real network:\n\n" +
                                             MarkdownFence(found.at_real_size, "text");
  return Cat(Title(c, found, chip),
             Section("Observed", Cat(MarkdownFence(ToString(c), "text"), "\n", ActualResult(found),
                                     Rule(found), at_real_size)),
             Section("Expected", ExpectedResult(c, found, chip)),
             Section("Steps", Steps(found, test)), Section("Input data", InputData(c, found)),
             Section("System Details", SystemDetails(found, chip)));
}

}  // namespace tilefuzz
