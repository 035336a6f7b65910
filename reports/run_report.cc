#include "reports/run_report.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "ops/plan/device_op.h"
#include "properties/headline.h"
#include "reports/wording.h"
#include "sweeps/state/inconclusive.h"

namespace tilefuzz {
namespace {

std::string Line(std::string_view text) { return Clipped(text, kMaxLineBytes); }
std::string Block(std::string_view text) { return Clipped(text, kMaxBlockBytes); }

std::string OccurrenceOf(const RunState& state, const Finding& finding) {
  if (finding.status == FindingStatus::kFixed) return "its case now passes";
  const std::string& suite = state.suites[finding.suite].settings.name;
  return Cat(Line(DescribeOccurrence(finding)), suite.empty() ? "" : Cat(" of ", Line(suite)));
}

std::vector<std::string> IdleVariants(const TargetCoverage& coverage) {
  std::set<std::string> idle;
  if (coverage.tally.variants.empty()) return {};
  for (const DeviceFamily& family : DeviceFamilies()) {
    const auto is_wanted = [&](const DeviceOp& op) {
      return std::ranges::count(coverage.ops, op.name) > 0;
    };
    if (std::ranges::any_of(family.ops, is_wanted))
      idle.insert(family.variants.begin(), family.variants.end());
  }
  for (const auto& [variant, cases] : coverage.tally.variants) idle.erase(variant);
  return {idle.begin(), idle.end()};
}

// In the catalogue's order. Saved cases may call ops that their suite does not name.
std::vector<std::string> OpsRequestedOrCalled(const TargetCoverage& coverage) {
  std::vector<std::string> ops;
  for (const std::string_view op : OpNames()) {
    if (std::ranges::count(coverage.ops, op) > 0 ||
        std::ranges::max(coverage.tally.coverage.CountsOf(op)) > 0) {
      ops.emplace_back(op);
    }
  }
  return ops;
}

}  // namespace

std::string HeadlineOf(const RunReport& run) {
  int64_t misses = 0;
  for (const SuiteState& suite : run.state.suites) misses += std::ssize(suite.misses);
  return Line(Cat(DescribeStatuses(run.findings), DescribeTargets(run.state),
                  misses == 0 ? "" : Cat("; ", Counted(misses, "saved case"), " not as expected")));
}

std::vector<std::string> WarningsOf(const RunState& state) {
  constexpr size_t kMaxReasonsShown = 20;
  const Tally total = state.Total();
  std::vector<std::string> cautions = InconclusiveReasons(state);
  cautions.resize(std::min(cautions.size(), kMaxReasonsShown));
  for (std::string& doubt : cautions) doubt = Cat("Inconclusive: ", Line(doubt), ".");
  if (const std::string ops = DescribeOpsNotReached(state, "."); !ops.empty())
    cautions.push_back(ops);
  if (const std::vector<int> missing = state.MissingShards(); !missing.empty()) {
    cautions.push_back(Cat("This is part of a run with ", state.shard_count,
                           " run shards. Missing: ", Line(Join(missing)), "."));
  }
  if (total.skipped > 0) {
    cautions.push_back(Cat(Counted(total.skipped, "case"),
                           " skipped, because their ops spent too long in crashes and hangs."));
  }
  for (const auto& [kind, errors] : total.errors) {
    cautions.push_back(Cat(Counted(errors.count, "case"), " could not be checked, the first being ",
                           errors.first_case, ": ", Line(errors.message)));
  }
  return cautions;
}

std::string TargetOf(const SuiteState& suite) {
  const Suite& settings = suite.settings;
  std::string text = suite.target.empty() ? "a target that never started" : Line(suite.target);
  if (!suite.target_version.empty()) text += Cat(" ", Line(suite.target_version));
  if (!settings.chip.empty()) text += Cat(", ", Line(settings.chip));
  if (!suite.device_chip.empty()) text += Cat(", ", Line(suite.device_chip));
  if (!settings.target.faults.empty())
    text += Cat(", injected: ", Line(Join(settings.target.faults)));
  return text;
}

FindingText TextOf(const RunReport& run, const Finding& finding) {
  const auto& [c, verdict] = finding.best;
  const bool is_fixed = finding.status == FindingStatus::kFixed;
  FindingText text = {.title = Line(finding.title()),
                      .occurrence = OccurrenceOf(run.state, finding),
                      .target = TargetOf(run.state.suites[finding.suite]),
                      .call = Block(DescribeCalls(c)),
                      .replay = ReplayCommand(run.state, finding, run.folder),
                      .link = Block(finding.link)};
  if (is_fixed) return text;
  text.message =
      Block(Cat(c.steps.size() > 1 ? Cat("step ", verdict.step, ": ") : "", verdict.FullMessage()));
  text.why_unusual = Line(finding.why_unusual());
  text.earlier_releases = Line(DescribeEarlierReleases(finding));
  if (finding.status == FindingStatus::kNew) text.caveat = CaveatOf(finding);
  if (const std::optional<Explanation>& rule = finding.rule) {
    text.rule = Block(rule->condition);
    text.evidence = Block(DescribeEvidence(*rule));
    text.workaround = Block(DescribeWorkaround(*rule));
  }
  return text;
}

std::vector<TargetCoverage> CoverageByTarget(const RunState& state) {
  std::vector<TargetCoverage> all;
  for (const SuiteState& suite : state.suites) {
    if (suite.target.empty()) continue;
    const std::string target = TargetOf(suite);
    auto coverage = std::ranges::find(all, target, &TargetCoverage::target);
    if (coverage == all.end()) coverage = all.insert(coverage, {target});
    coverage->tally.Merge(suite.tally);
    if (suite.settings.corpus.empty())
      std::ranges::copy(suite.ops, std::back_inserter(coverage->ops));
  }
  for (TargetCoverage& coverage : all) {
    coverage.ops = OpsRequestedOrCalled(coverage);
    coverage.pairs = ReportPairs(coverage.tally.coverage, coverage.ops);
    coverage.idle_variants = IdleVariants(coverage);
  }
  return all;
}

std::string DescribePairs(const TargetCoverage& coverage) {
  const PairReport& pairs = coverage.pairs;
  return Cat(WithCommas(pairs.checked), " pairs of traits were checked",
             coverage.tally.coverage.with_values() ? " with values" : ", none with values", "; ",
             WithCommas(std::ssize(pairs.never_reached)), " were never reached.");
}

std::string DescribeFates(const Coverage::Counts& counts) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < counts.size(); ++i) {
    const auto result = static_cast<CallResult>(i);
    if (counts[i] == 0) continue;
    parts.push_back(Cat(WithCommas(counts[i]), " ",
                        result == CallResult::kPlanned ? "passed without values" : NameOf(result)));
  }
  return parts.empty() ? "never tried" : Join(parts);
}

bool IsWebLink(std::string_view link) {
  const auto belongs = [](char c) {
    return absl::ascii_isgraph(c) && std::string_view("<>\"`\\|").find(c) == std::string_view::npos;
  };
  return (link.starts_with("http://") || link.starts_with("https://")) &&
         std::ranges::all_of(link, belongs);
}

std::string Clipped(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  constexpr size_t kLongestCharacter = 4;
  size_t end = max_bytes;
  while (end + kLongestCharacter > max_bytes + 1 && (text[end] & 0xC0) == 0x80) --end;
  return Cat(text.substr(0, end), "... (", Counted(std::ssize(text.substr(end)), "more byte"), ")");
}

}  // namespace tilefuzz
