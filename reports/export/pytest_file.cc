#include "reports/export/pytest_file.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/version.h"
#include "ops/bindings/described_call.h"
#include "ops/described/op.h"
#include "reports/export/pytest_calls.h"
#include "reports/export/pytest_second_run.h"
#include "reports/export/pytest_values.h"

namespace tilefuzz {
namespace python {
namespace {

constexpr std::string_view kSnippetFiles[] = {
#include "pytest_snippets.inc"
};
constexpr size_t kMaxLinesOfMessage = 6;

struct Snippet {
  std::string name;
  std::string code;
};

std::vector<Snippet> Snippets() {
  std::vector<Snippet> snippets;
  for (const std::string_view file : kSnippetFiles) {
    const Lines parts = absl::StrSplit(std::string(file), "\n\n\n");
    for (const std::string& code : std::span(parts).subspan(1)) {
      const size_t name = code.find("def ") + 4;
      snippets.push_back({code.substr(name, code.find('(', name) - name),
                          std::string(absl::StripTrailingAsciiWhitespace(code))});
    }
  }
  return snippets;
}

// Names that the test's body uses, which tensors must not shadow.
Lines ReservedNames(const Case& c) {
  Lines names = {"pytest",     "torch",     "ttnn",       "F",         "list",
                 "float",      "expected",  "judged",     "limits",    "RuntimeError",
                 "IndexError", "TypeError", "ValueError", "references"};
  for (const Step& step : c.steps) names += {step.op + "_reference", step.op + "_in_ttnn"};
  for (const Snippet& snippet : Snippets()) names.push_back(snippet.name);
  return names;
}

// Whether `start` begins a name in the code, and not an attribute.
bool Mentions(std::string_view code, std::string_view start) {
  for (size_t at = code.find(start, 1); at != std::string::npos; at = code.find(start, at + 1)) {
    const char before = code[at - 1];
    if (!absl::ascii_isalnum(before) && before != '_' && before != '.') return true;
  }
  return false;
}

// A snippet uses only those before it.
std::string WithSnippets(std::string code) {
  const std::vector<Snippet> snippets = Snippets();
  for (size_t i = snippets.size(); i-- > 0;) {
    const bool is_fixture = snippets[i].code.starts_with('@');
    if (is_fixture || Mentions(code, snippets[i].name + "(")) {
      code = Cat(snippets[i].code, "\n\n\n", code);
    }
  }
  return code;
}

// A failure of the host's code shows without the reference, which takes an op file.
bool ChecksValues(const Case& c, const Found& found) {
  const auto lacks_reference = [](const Step& step) {
    const OpSpec& op = *FindOp(step.op);
    return !op.built_in && !op.description->code;
  };
  const bool is_about_values = !found.property || found.property >= Property::kValues;
  return is_about_values || std::ranges::none_of(c.steps, lacks_reference);
}

bool IsOverwritten(const Case& c, const Input& input) {
  return std::ranges::any_of(c.steps, [&](const Step& step) {
    const std::vector<std::string> outputs = step.Outputs();
    return std::ranges::any_of(outputs, [&](const std::string& output) {
      return DestinationOf(step, *FindOp(step.op), &output - outputs.data()) == input.name;
    });
  });
}

// Values come last, so that a device which computes none can still run the other checks.
absl::StatusOr<Lines> Body(const Case& c, const Found& found, const Chip& chip) {
  Scope scope(ReservedNames(c));
  const bool had_invalid_spec =
      found.property == Property::kSpec && found.message.find("asked for") == std::string::npos;
  const CallSettings settings = {chip, had_invalid_spec};
  const Calls calls = WriteCalls(c, settings, scope);
  Lines lines = FillFreeMemory(c);
  lines += calls.lines;
  if (!c.shapes_only &&
      (found.property == Property::kRoundTrip || found.property == Property::kMemorySafe)) {
    lines += {""};
    for (const Input* input : calls.uploaded) {
      if (!IsOverwritten(c, *input)) lines += CheckUnchanged(*input, scope[input->name]);
    }
  }
  if (!c.shapes_only && ChecksValues(c, found)) {
    ASSIGN_OR_RETURN(const Lines values, CheckValues(c, calls.valid_steps, scope));
    lines += values;
  }
  if (!c.shapes_only && found.property && IsCheckedByRerun(*found.property) &&
      !calls.valid_steps.empty()) {
    Case valid = c;
    valid.steps.resize(calls.valid_steps.size());
    valid.expect = {};
    ASSIGN_OR_RETURN(const Lines again, SecondRun(valid, found, settings, scope));
    lines += again;
  }
  if (!calls.skip_reason.empty()) lines += {Invoke("pytest.skip", {Quoted(calls.skip_reason)})};
  return lines;
}

absl::StatusOr<std::string> TestFunction(const std::string& name, const Case& c, const Found& found,
                                         const Chip& chip) {
  std::string test = Cat("def test_", name, "(device):\n");
  ASSIGN_OR_RETURN(const Lines body, Body(c, found, chip));
  for (const std::string& line : body) test += Wrapped(line, 4);
  return test;
}

// The functions from op files that the test calls.
absl::StatusOr<std::string> DefinitionsFor(const Case& c, const std::string& test) {
  std::string code;
  for (const OpSpec& op : AllOps()) {
    if (op.built_in || std::ranges::count(c.steps, op.name, &Step::op) == 0) continue;
    ASSIGN_OR_RETURN(const std::string call, DefinitionsOfCall(op));
    if (!call.empty()) code += call + "\n\n\n";
    const std::optional<described::PythonCode>& python = op.description->code;
    if (!python || !Mentions(test, Cat(op.name, "_reference("))) continue;
    ASSIGN_OR_RETURN(const std::string reference, python->reference_source);
    code += reference + "\n\n\n";
  }
  return code;
}

Lines Origin(const Case& c, const Found& found, const Chip& chip) {
  Lines lines = Comment(Cat("Case: ", c.name));
  const auto add = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) lines += Comment(Cat(label, ": ", text));
  };
  add("Source", c.source);
  add("Chip", chip.name);
  add("Found on", Cat(found.target, found.version.empty() ? "" : " ", found.version));
  add("With the injected faults", Join(found.faults));
  Lines message = absl::StrSplit(found.message, '\n');
  message.resize(std::min(message.size(), kMaxLinesOfMessage));
  if (found.property) add(Cat("Broke ", *found.property), Join(message, "\n"));
  add("Rule", found.rule);
  add("The outcome can vary", found.unstable);
  return lines;
}

}  // namespace
}  // namespace python

absl::StatusOr<std::string> PytestFile(const Case& c, const Found& found, const Chip& chip,
                                       const Case* passing) {
  ASSIGN_OR_RETURN(std::string test,
                   python::TestFunction(python::Identifier(c.name), c, found, chip));
  if (passing != nullptr) {
    ASSIGN_OR_RETURN(const std::string second,
                     python::TestFunction("nearest_call_that_passes", *passing,
                                          {.property = found.property}, chip));
    test += Cat("\n\n", Join(python::Comment(Cat("The same with ", found.workaround, ".")), "\n"),
                "\n", second);
  }
  ASSIGN_OR_RETURN(const std::string definitions, python::DefinitionsFor(c, test));
  // Python would take a comment on the first two lines for the file's encoding.
  return Cat(R"("""A TTNN test, exported by tilefuzz )", kVersion, R"(. Run it with pytest.""")",
             "\n\n", Join(python::Origin(c, found, chip), "\n"),
             "\n\nimport pytest\nimport torch\n",
             python::Mentions(test, "F.") ? "import torch.nn.functional as F\n" : "",
             "import ttnn\n\n\n", definitions, python::WithSnippets(test));
}

}  // namespace tilefuzz
