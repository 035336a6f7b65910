// tilefuzz known add
#include <algorithm>
#include <iostream>

#include "cli/commands/commands.h"
#include "core/file.h"
#include "core/legible.h"
#include "reports/terminal/terminal.h"
#include "sweeps/known_entries.h"
#include "sweeps/state/run_folder.h"

namespace tilefuzz::cli {
namespace {

absl::StatusOr<std::vector<Finding>> SelectFindings(const RunState& run,
                                                    const std::vector<std::string>& ids) {
  std::vector<Finding> findings = FindingsOf(run);
  std::erase_if(findings, [](const Finding& x) { return x.status != FindingStatus::kNew; });
  if (findings.empty()) return Invalid("the run has no new finding");
  if (ids.empty()) return findings;
  // The id may be of a finding that has since been merged into another.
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

}  // namespace

absl::StatusOr<ExitStatus> AddToKnown(const Options& options) {
  const std::string file = options.output.empty() ? "known.json" : options.output;
  if (file == kTtnnIssues || file == kNoIssues) {
    return Invalid("--known: `", file,
                   "` is a reserved name, not a file; name your own file, and give a run both");
  }
  std::filesystem::path folder = options.paths[0];
  std::vector<std::string> ids = options.findings;
  // A finding's case, DIR/findings/ID.json, gives both the run and the id.
  if (HasExtension(folder.native(), ".json") && std::filesystem::is_regular_file(folder)) {
    ids.push_back(folder.stem());
    folder = (folder.parent_path() / "..").lexically_normal();
  }
  ASSIGN_OR_RETURN(const RunState run, LoadRun(folder));
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, SelectFindings(run, ids));

  std::vector<KnownIssue> entries;
  for (const Finding& finding : findings) {
    ASSIGN_OR_RETURN(std::vector<KnownIssue> more, EntriesFor(run, finding, options.link));
    std::ranges::move(more, std::back_inserter(entries));
  }
  ASSIGN_OR_RETURN(const int added, AddKnownIssues(entries, file));
  std::cout << DescribeEntries(entries)
            << Legible(Cat("Added ", added, " of ", entries.size(), " entries to ", file,
                           ". Give it to a run with --known ", ShellQuote(file), "\n"));
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
