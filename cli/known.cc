// tilefuzz known add
#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "cli/setup.h"
#include "sweeps/known_findings.h"
#include "sweeps/run_folder.h"

namespace tilefuzz::cli {
namespace {

absl::StatusOr<std::vector<Finding>> WantedFindings(const RunState& run,
                                                    const std::vector<std::string>& ids) {
  std::vector<Finding> findings = FindingsOf(run);
  std::erase_if(findings, [](const Finding& x) { return x.status != FindingStatus::kNew; });
  if (findings.empty()) return Invalid("the run has no new finding");
  if (ids.empty()) return findings;
  std::vector<std::string_view> all(findings.size());
  std::ranges::transform(findings, all.begin(), &Finding::id);
  for (const std::string& id : ids) {
    if (std::ranges::count(all, id) == 0) return Invalid(NotOneOf(id, all));
  }
  std::erase_if(findings, [&](const Finding& x) { return std::ranges::count(ids, x.id) == 0; });
  return findings;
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
  if (folder.extension() == ".json" && std::filesystem::is_regular_file(folder)) {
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
  for (const KnownIssue& entry : entries) {
    std::cout << Printable(
        Cat(entry.id, ": ", entry.properties[0], " when ", entry.condition.text(), "\n"));
  }
  std::cout << Printable(Cat("Added ", added, " of ", entries.size(), " entries to ", file,
                             ". Give it to a run with --known ", ShellQuote(file), "\n"));
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
