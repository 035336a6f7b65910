#include "reports/run_markdown.h"

#include <algorithm>

#include "reports/call_wording.h"
#include "reports/markdown.h"
#include "reports/value_table.h"
#include "reports/wording.h"

namespace tilefuzz {
namespace {

constexpr size_t kMaxSummaryBytes = 900'000;
constexpr size_t kMaxFindingsInFull = 30;
constexpr size_t kMaxTableRows = 200;
constexpr size_t kMaxPairsShown = 10;

using Rows = std::vector<std::vector<std::string>>;

std::string Code(std::string_view text) { return MarkdownCode(Clipped(text, kMaxLineBytes)); }

// Other links are written as code, so that no renderer makes them clickable.
std::string Link(const std::string& link) {
  return IsWebLink(link) ? Cat("<", link, ">") : Code(link);
}

std::string Table(Rows rows) {
  if (rows.size() == 1) return "";
  const size_t left_out = rows.size() - std::min(rows.size(), kMaxTableRows + 1);
  rows.resize(rows.size() - left_out);
  return MarkdownTable(rows) + (left_out == 0 ? "" : Cat("\nAnd ", left_out, " more.\n"));
}

std::string SuitesTable(const RunState& state) {
  Rows rows = {{"Suite", "Target", "Cases"}};
  for (const std::string_view outcome : EnumNames(Outcome())) rows[0].emplace_back(outcome);
  for (const SuiteState& suite : state.suites) {
    rows.push_back(
        {Code(suite.settings.name), MarkdownCode(TargetOf(suite)), WithCommas(suite.tally.cases)});
    for (const int64_t count : suite.tally.outcomes) rows.back().push_back(WithCommas(count));
  }
  if (state.suites.size() == 1 && state.suites[0].settings.name.empty()) {
    for (std::vector<std::string>& row : rows) row.erase(row.begin());
  }
  return Table(std::move(rows));
}

std::string FindingsTable(const RunReport& run) {
  Rows rows = {{"Status", "Finding", "What", "Failures", "Rule or issue"}};
  for (const Finding& finding : run.findings) {
    const FindingText text = TextOf(run, finding);
    rows.push_back({finding.status == FindingStatus::kNew ? "**new**" : Cat(finding.status),
                    Code(finding.id), MarkdownText(text.title), WithCommas(finding.count),
                    text.link.empty() ? Code(text.rule) : Link(text.link)});
  }
  return Table(std::move(rows));
}

std::string MissesTable(const RunState& state) {
  Rows rows = {{"Saved case", "Not as expected"}};
  for (const SuiteState& suite : state.suites) {
    for (const UnexpectedCase& miss : suite.misses)
      rows.push_back({Code(miss.name), Code(miss.reason)});
  }
  return Table(std::move(rows));
}

std::string CallsSection(const RunReport& run) {
  const std::vector<CallRow> calls = CallTableOf(run.state, run.findings);
  if (calls.empty()) return "";
  Rows rows = {{"Call", "Today", "Safe", "Breaks"}};
  for (const CallRow& row : calls) {
    rows.push_back({MarkdownCode(TitleOf(row)), MarkdownText(DescribeToday(row)),
                    MarkdownText(DescribeChanges(row.safe)),
                    MarkdownText(DescribeChanges(row.breaks))});
  }
  return Cat("## Calls\n\n", DescribeCallTable(calls), "\n\n", Table(std::move(rows)));
}

std::string FindingSection(const RunReport& run, const Finding& finding) {
  const FindingText text = TextOf(run, finding);
  std::string section =
      Cat("## ", MarkdownText(text.title), "\n\n", Code(finding.id), ": ",
          MarkdownText(text.occurrence), ", on ", MarkdownCode(text.target), "\n\n",
          MarkdownFence(Cat(text.call, "\n", text.message), "text"), "\n");
  if (!text.rule.empty()) {
    section += Cat("- **Rule:** ", MarkdownCode(text.rule), " ", MarkdownText(text.evidence), "\n");
  } else if (!text.evidence.empty()) {
    section += Cat("- **What matters:** ", MarkdownText(text.evidence), "\n");
  }
  if (!text.workaround.empty())
    section += Cat("- **Workaround:** ", MarkdownText(text.workaround), "\n");
  for (const std::string& remark :
       {text.why_unusual, text.earlier_releases, DescribeMembers(finding), text.caveat}) {
    if (!remark.empty()) section += Cat("- ", MarkdownText(remark), "\n");
  }
  return Cat(section, section.ends_with("\n\n") ? "" : "\n", MarkdownFence(text.replay, "sh"));
}

std::string CoverageSection(const TargetCoverage& coverage) {
  std::string section =
      Cat("## Coverage on ", MarkdownCode(coverage.target), "\n\n", DescribePairs(coverage), "\n");
  const std::vector<std::string>& missed = coverage.pairs.never_reached;
  if (!missed.empty()) section += "Among those, as conditions for `--where`:\n\n";
  for (size_t i = 0; i < std::min(missed.size(), kMaxPairsShown); ++i)
    section += Cat("- ", Code(missed[i]), "\n");
  if (coverage.tally.variants.empty()) return section;
  const std::vector<std::string>& idle = coverage.idle_variants;
  return Cat(section, "\n", Counted(std::ssize(coverage.tally.variants), "plan variant"), " ran",
             idle.empty() ? "" : Cat("; these never did: ", MarkdownText(Join(idle))), ".\n");
}

std::string ValuesSection(const TargetCoverage& coverage) {
  Rows rows = {{"Op", "Valid calls", "Accepted", "Calls passed with values", "Elements not checked",
                "Why none passed"}};
  for (const ValueRow& row : ValueRowsOf(coverage)) {
    rows.push_back({Code(row.op), WithCommas(row.valid), WithCommas(row.accepted),
                    WithCommas(row.passed), MarkdownText(row.UncheckedPercent()),
                    MarkdownText(row.WhyNonePassed())});
  }
  if (rows.size() == 1) return "";
  return Cat("## Values on ", MarkdownCode(coverage.target), "\n\n", Table(std::move(rows)));
}

std::vector<std::string> SectionsOf(const RunReport& run) {
  std::vector<std::string> sections = {
      Cat("# tilefuzz: ", MarkdownText(HeadlineOf(run)), "\n"),
      Cat("Seed ", run.state.seed, ": ", DescribeCounts(run.state.Total()), ".\n")};
  for (const std::string& caution : WarningsOf(run.state))
    sections.push_back(Cat("> ", MarkdownText(caution), "\n"));
  sections.insert(sections.end(), {FindingsTable(run), MissesTable(run.state),
                                   SuitesTable(run.state), CallsSection(run)});
  for (const Finding& finding :
       run.findings.first(std::min(run.findings.size(), kMaxFindingsInFull))) {
    if (finding.status == FindingStatus::kNew) sections.push_back(FindingSection(run, finding));
  }
  for (const TargetCoverage& coverage : CoverageByTarget(run.state)) {
    sections.insert(sections.end(), {CoverageSection(coverage), ValuesSection(coverage)});
  }
  return sections;
}

}  // namespace

std::string MarkdownReport(const RunReport& run) {
  std::string page;
  bool is_whole = true;
  for (const std::string& section : SectionsOf(run)) {
    if (page.size() + section.size() > kMaxSummaryBytes) {
      is_whole = false;
    } else if (!section.empty()) {
      page += Cat(section, "\n");
    }
  }
  return Cat(
      page, is_whole ? "" : "Parts of this summary did not fit. ",
      "`report.html` in the run's folder has every finding, and what was checked of each op.\n");
}

}  // namespace tilefuzz
