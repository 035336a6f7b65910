#include "reports/terminal/diff_report.h"

#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "core/legible.h"
#include "reports/run_report.h"
#include "reports/terminal/terminal.h"
#include "sweeps/state/inconclusive.h"

namespace tilefuzz {
namespace {

std::string PathOf(const RunDiff::Entry& entry, const ComparedRun& earlier,
                   const ComparedRun& later) {
  return (entry.of_later_run ? later : earlier).folder / entry.finding.path();
}

std::set<std::string> TargetsOf(const ComparedRun& run) {
  std::set<std::string> targets;
  for (const SuiteState& suite : run.state.suites) targets.insert(TargetOf(suite));
  return targets;
}

std::string DescribeReplay(const RunDiff::Entry& entry) {
  if (!entry.replayed) {
    return entry.resembles.empty() ? ""
                                   : Cat("It may be the earlier run's ", entry.resembles,
                                         ", but that is not confirmed.");
  }
  const Verdict& verdict = *entry.replayed;
  return Cat(entry.of_later_run ? "On the earlier target: " : "On the later target: ",
             verdict.failed() ? Cat(*verdict.property, " broke") : Cat(verdict.outcome),
             verdict.message.empty() ? "" : ": ", verdict.message);
}

std::string DescribeEntry(const RunDiff::Entry& entry, const std::string& path) {
  const Finding& finding = entry.finding;
  Verdict verdict = finding.best.verdict;
  verdict.detail.clear();
  return Cat(finding.id, finding.status == FindingStatus::kKnown ? " (known)" : "", ": ", path,
             "\n", DescribeFailure(finding.best.c, verdict),
             Indented(Cat(finding.rule && finding.rule->has_rule()
                              ? Cat("when ", finding.rule->condition, "\n")
                              : "",
                          DescribeReplay(entry))));
}

}  // namespace

std::string DescribeDiff(const RunDiff& diff, const ComparedRun& earlier,
                         const ComparedRun& later) {
  constexpr std::array<std::string_view, EnumNames(Change()).size()> kHeadings = {
      "New", "Fixed", "Still failing", "Newly refused", "Not seen again, but not confirmed fixed"};
  std::array<std::string, kHeadings.size()> lists;
  for (const RunDiff::Entry& entry : diff.findings) {
    lists[static_cast<size_t>(entry.change)] += DescribeEntry(entry, PathOf(entry, earlier, later));
  }
  for (const std::string& condition : diff.refused_calls) {
    lists[static_cast<size_t>(Change::kNewlyRefused)] += Cat("every call with ", condition, "\n");
  }
  std::string text;
  for (size_t i = 0; i < lists.size(); ++i) {
    if (!lists[i].empty()) text += Cat(kHeadings[i], ":\n", Indented(lists[i]));
  }
  return Legible(Cat("Earlier: ", Join(TargetsOf(earlier), "; "),
                     "\nLater: ", Join(TargetsOf(later), "; "), "\n")) +
         (text.empty() ? "Neither run has a finding\n" : text);
}

Json DiffToJson(const RunDiff& diff, const ComparedRun& earlier, const ComparedRun& later) {
  Json json = {{"format", 1}, {"earlier", TargetsOf(earlier)}, {"later", TargetsOf(later)}};
  for (const std::string_view change : EnumNames(Change())) json[change] = Json::array();
  for (const RunDiff::Entry& entry : diff.findings) {
    const Finding& finding = entry.finding;
    json[Cat(entry.change)].push_back({{"id", finding.id},
                                       {"op", finding.op()},
                                       {"property", NameOf(*finding.best.verdict.property)},
                                       {"status", NameOf(finding.status)},
                                       {"call", ToString(finding.best.c)},
                                       {"message", finding.best.verdict.message},
                                       {"path", PathOf(entry, earlier, later)},
                                       {"replayed", entry.replayed.has_value()}});
  }
  json["newly_refused_calls"] = diff.refused_calls;
  json["inconclusive"] = InconclusiveReasons(later.state);
  return json;
}

}  // namespace tilefuzz
