#include "reports/export/pytest_file.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/version.h"
#include "reports/export/pytest_calls.h"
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
Lines ReservedNames() {
  Lines names = {"pytest",     "torch",     "ttnn",      "F",      "list",
                 "float",      "expected",  "judged",    "limits", "RuntimeError",
                 "IndexError", "TypeError", "ValueError"};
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

Lines FillFreeMemory(const Case& c) {
  if (!c.stale_memory || c.shapes_only) return {};
  return {Invoke("fill_free_memory", {"device", Float(*c.stale_memory)})};
}

// For the properties that run a case again with one thing changed.
Lines SecondRun(Case c, Property property, const CallSettings& settings, size_t valid_steps,
                Scope& scope) {
  c.steps.resize(valid_steps);
  c.expect = {};
  Lines lines = {"", "# The same calls must give the same results without the program cache.",
                 "device.disable_and_clear_program_cache()"};
  if (property == Property::kPaddingIndependent) {
    lines = {"",
             "# The same calls must give the same results when the padding holds other values."};
    for (Input& input : c.tensors) {
      input.padding = input.padding != 0 ? 0 : IsInteger(input.spec.dtype) ? 101 : 1000;
    }
  }
  Lines first;
  first.reserve(c.steps.size());
  for (const Step& step : c.steps) first.push_back(scope[step.output].ttnn);
  scope.Forget();
  lines += FillFreeMemory(c);
  lines += WriteCalls(c, settings, scope).lines;
  for (size_t i = 0; i < first.size(); ++i) {
    lines += {Invoke("torch.testing.assert_close",
                     {Invoke("ttnn.to_torch", {scope[c.steps[i].output].ttnn}),
                      Invoke("ttnn.to_torch", {first[i]}), "rtol=0", "atol=0", "equal_nan=True"})};
  }
  return lines;
}

// Values come last, so that a device which computes none can still run the other checks.
Lines Body(const Case& c, const Found& found, const Chip& chip) {
  Scope scope(ReservedNames());
  const bool had_invalid_spec =
      found.property == Property::kSpec && found.message.find("asked for") == std::string::npos;
  const CallSettings settings = {chip, had_invalid_spec};
  const Calls calls = WriteCalls(c, settings, scope);
  Lines lines = FillFreeMemory(c);
  lines += calls.lines;
  if (!c.shapes_only) {
    if (found.property == Property::kRoundTrip || found.property == Property::kMemorySafe) {
      lines += {""};
      for (const Input* input : calls.uploaded) lines += CheckUnchanged(*input, scope[input->name]);
    }
    lines += CheckValues(c, calls.valid_steps, scope);
    if (found.property == Property::kPaddingIndependent ||
        found.property == Property::kCacheIndependent) {
      lines += SecondRun(c, *found.property, settings, calls.valid_steps.size(), scope);
    }
  }
  if (!calls.skip_reason.empty()) lines += {Invoke("pytest.skip", {Quoted(calls.skip_reason)})};
  return lines;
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

std::string PytestFile(const Case& c, const Found& found, const Chip& chip) {
  std::string test = Cat("def test_", python::Identifier(c.name), "(device):\n");
  for (const std::string& line : python::Body(c, found, chip)) test += python::Wrapped(line, 4);
  // Python would take a comment on the first two lines for the file's encoding.
  return Cat(R"("""A TTNN test, exported by tilefuzz )", kVersion, R"(. Run it with pytest.""")",
             "\n\n", Join(python::Origin(c, found, chip), "\n"),
             "\n\nimport pytest\nimport torch\n",
             python::Mentions(test, "F.") ? "import torch.nn.functional as F\n" : "",
             "import ttnn\n\n\n", python::WithSnippets(test));
}

}  // namespace tilefuzz
