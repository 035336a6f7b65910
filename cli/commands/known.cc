// tilefuzz known add
#include <algorithm>
#include <iostream>

#include "cli/commands/commands.h"
#include "cli/settings.h"
#include "core/file.h"
#include "reports/wording.h"
#include "sweeps/known_entries.h"
#include "sweeps/state/run_folder.h"

namespace tilefuzz::cli {
namespace {

absl::StatusOr<std::vector<Finding>> WantedFindings(const RunState& run,
                                                    const std::vector<std::string>& ids) {
  std::vector<Finding> findings = FindingsOf(run);
  std::erase_if(findings, [](const Finding& x) { return x.status != FindingStatus::kNew; });
  if (findings.empty()) return Invalid("the run has no new finding");
  if (ids.empty()) return findings;
  // A finding may have taken in another since the reports were read.
  const auto has_id = [](const Finding& finding, const std::string& id) {
    return finding.id == id || std::ranges::count(finding.members, id, &Finding::Member::id) > 0;
  };
  std::vector<Finding> wanted;
  for (const std::string& id : ids) {
    const auto found =
        std::ranges::find_if(findings, [&](const Finding& x) { return has_id(x, id); });
    if (found == findings.end()) {
      std::vector<std::string_view> all(findings.size());
      std::ranges::transform(findings, all.begin(), &Finding::id);
      return Invalid(NotOneOf(id, all));
    }
    if (std::ranges::count(wanted, found->id, &Finding::id) == 0) wanted.push_back(*found);
  }
  return wanted;
}

std::string DescribeEntry(const KnownIssue& entry) {
  const std::string reach = entry.only.empty() ? Cat("when ", entry.condition.text())
                                               : Cat("in ", Counted(std::ssize(entry.only), "case"),
                                                     " that it was seen in");
  return Printable(Cat(entry.id, ": ", entry.properties[0], " ", reach, "\n"));
}

}  // namespace

absl::StatusOr<ExitStatus> AddToKnown(const Options& options) {
  const std::string file = options.output.empty() ? "known.json" : options.output;
  if (file == kTtnnIssues || file == kNoIssues) {
    return Invalid("--known: `", file,
                   "` is no file; name one of your own, which a run can take as well");
  }
  std::filesystem::path folder = options.paths[0];
  std::vector<std::string> ids = options.findings;
  // A finding's case, DIR/findings/ID.json, names both.
  if (HasExtension(folder.native(), ".json") && std::filesystem::is_regular_file(folder)) {
    ids.push_back(folder.stem());
    folder = (folder.parent_path() / "..").lexically_normal();
  }
  ASSIGN_OR_RETURN(const RunState run, LoadRun(folder));
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, WantedFindings(run, ids));

  std::vector<KnownIssue> entries;
  for (const Finding& finding : findings) {
    ASSIGN_OR_RETURN(std::vector<KnownIssue> more, EntriesFor(run, finding, options.link));
    std::ranges::move(more, std::back_inserter(entries));
  }
  ASSIGN_OR_RETURN(const int added, AddKnownIssues(entries, file));
  for (const KnownIssue& entry : entries) std::cout << DescribeEntry(entry);
  if (std::ranges::any_of(entries, [](const KnownIssue& entry) { return !entry.only.empty(); })) {
    std::cout << "An entry with `only` has no rule that the run bore out, so the same bug in other "
                 "cases will be new.\nTo excuse those too, write its `condition` yourself, and "
                 "delete `only`.\n";
  }
  std::cout << Printable(Cat("Added ", added, " of ", entries.size(), " entries to ", file,
                             ". Give it to a run with --known ", ShellQuote(file), "\n"));
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
