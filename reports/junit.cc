#include "reports/junit.h"

#include <pugixml.hpp>
#include <sstream>

#include "absl/strings/str_format.h"
#include "core/legible.h"
#include "reports/wording.h"
#include "sweeps/state/inconclusive.h"

namespace tilefuzz {
namespace {

using Node = pugi::xml_node;

// pugixml escapes markup, but would pass on bytes that XML forbids.
void Set(Node node, const char* attribute, std::string_view value) {
  node.append_attribute(attribute) = Legible(value).c_str();
}

Node AddText(Node parent, const char* element, std::string_view text) {
  const Node node = parent.append_child(element);
  if (!text.empty()) node.text() = Legible(text).c_str();
  return node;
}

Node AddSuite(Node root, std::string_view name) {
  Node suite = root.append_child("testsuite");
  Set(suite, "name", name);
  return suite;
}

Node AddCase(Node suite, std::string_view group, std::string_view name) {
  Node test = suite.append_child("testcase");
  Set(test, "classname", Cat(suite.attribute("name").value(), ".", group));
  Set(test, "name", name);
  Set(test, "time", "0");
  return test;
}

void AddProblem(Node test, const char* element, std::string_view type, std::string_view message,
                std::string_view details = "") {
  const Node problem = AddText(test, element, details);
  Set(problem, "message", message);
  if (!type.empty()) Set(problem, "type", type);
}

// CI servers use these totals instead of counting the test cases.
void SetTotals(Node node, double seconds) {
  for (const auto& [attribute, path] :
       {std::pair("tests", ".//testcase"), std::pair("failures", ".//failure"),
        std::pair("errors", ".//error"), std::pair("skipped", ".//skipped")}) {
    Set(node, attribute, Cat(node.select_nodes(path).size()));
  }
  Set(node, "time", absl::StrFormat("%.3f", seconds));
}

std::string DetailsOf(const Finding& finding, const FindingText& text) {
  std::string details = Cat(text.occurrence, ", on ", text.target, "\n\n", text.call, "\n");
  const auto add = [&](std::string_view label, const std::string& part) {
    if (!part.empty()) details += Cat(label, part, "\n");
  };
  add("", text.message);
  add("rule: ", text.rule);
  add("", text.evidence);
  add("", text.workaround);
  add("ops: ", finding.members.size() > 1 ? Join(finding.ops()) : "");
  add("", text.caveat);
  add("link: ", text.link);
  add("$ ", text.replay);
  return details;
}

void AddFinding(Node suite, const RunReport& run, const Finding& finding) {
  const FindingText text = TextOf(run, finding);
  const Node test = AddCase(suite, finding.op(), finding.id);
  const Verdict& verdict = finding.best.verdict;
  if (finding.status == FindingStatus::kNew) {
    AddProblem(test, "failure", NameOf(*verdict.property),
               Cat(text.title, ": ", Clipped(verdict.message, kMaxLineBytes)),
               DetailsOf(finding, text));
    return;
  }
  if (finding.status == FindingStatus::kKnown) {
    AddProblem(test, "skipped", "",
               Cat("known issue: ", text.link.empty() ? text.title : text.link));
  }
  AddText(test, "system-out", DetailsOf(finding, text));
}

// A saved case that broke a property is a finding's failure, and must not count a second time.
void AddMisses(Node suite, std::span<const UnexpectedCase> misses) {
  for (const UnexpectedCase& miss : misses) {
    if (miss.outcome == Outcome::kFail) continue;
    AddProblem(AddCase(suite, "saved", Clipped(miss.name, kMaxLineBytes)),
               miss.was_checked() ? "failure" : "error", "expectation",
               Clipped(miss.reason, kMaxBlockBytes));
  }
}

std::string OutputOf(const SuiteState& suite) {
  std::string text = DescribeCounts(suite.tally);
  for (const UnexpectedCase& miss : suite.misses)
    text += Cat("\n", Clipped(DescribeMiss(miss), kMaxBlockBytes));
  return text;
}

// An op that failed is reported through its findings instead.
void AddOpsWithoutFailures(Node suite, const Tally& tally) {
  for (const std::string_view op : OpNames()) {
    const Coverage::Counts counts = tally.coverage.CountsOf(op);
    const OpEvidence evidence = tally.evidence.Of(std::string(op));
    if (evidence.calls == 0 || CountOf(counts, CallResult::kFailed) > 0) continue;
    const Node test = AddCase(suite, op, op);
    if (evidence.valid == 0) {
      AddProblem(test, "skipped", "",
                 evidence.errors > 0 ? Cat(Counted(evidence.errors, "call"), " ended in error")
                                     : "no valid call was checked");
    }
    AddText(test, "system-out", Cat("calls: ", DescribeFates(counts)));
  }
}

void AddProperties(Node suite, const RunState& state, const SuiteState& suite_state) {
  Node properties = suite.append_child("properties");
  for (const auto& [name, value] :
       {std::pair("target", TargetOf(suite_state)), std::pair("seed", Cat(state.seed)),
        std::pair("cases", Cat(suite_state.tally.cases))}) {
    const Node property = properties.append_child("property");
    Set(property, "name", name);
    Set(property, "value", value);
  }
}

// A run that checked nothing, or was cut short, must not look green.
void AddCompletion(Node suite, const RunState& state) {
  const Node test = AddCase(suite, "run", "completes");
  const std::vector<std::string> cautions = WarningsOf(state);
  if (const std::vector<std::string> doubts = InconclusiveReasons(state); !doubts.empty()) {
    AddProblem(test, "error", "inconclusive", Clipped(Join(doubts, "; "), kMaxBlockBytes));
  }
  if (!cautions.empty()) AddText(test, "system-err", Join(cautions, "\n"));
}

}  // namespace

std::string JUnitReport(const RunReport& run) {
  pugi::xml_document document;
  Node declaration = document.append_child(pugi::node_declaration);
  Set(declaration, "version", "1.0");
  Set(declaration, "encoding", "UTF-8");
  Node root = document.append_child("testsuites");
  Set(root, "name", "tilefuzz");
  for (size_t i = 0; i < run.state.suites.size(); ++i) {
    const SuiteState& state = run.state.suites[i];
    const std::string& name = state.settings.name;
    const Node suite = AddSuite(root, name.empty() ? "tilefuzz" : Cat("tilefuzz.", name));
    AddProperties(suite, run.state, state);
    for (const Finding& finding : run.findings) {
      if (finding.suite == i) AddFinding(suite, run, finding);
    }
    AddMisses(suite, state.misses);
    AddOpsWithoutFailures(suite, state.tally);
    if (i == 0) AddCompletion(suite, run.state);
    AddText(suite, "system-out", OutputOf(state));
    SetTotals(suite, state.tally.seconds);
  }
  SetTotals(root, run.state.Total().seconds);
  root.remove_attribute("skipped");  // Jenkins's schema does not allow it here.
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace tilefuzz
