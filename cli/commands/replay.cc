// tilefuzz replay
#include <algorithm>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/progress/progress_line.h"
#include "cli/replayer.h"
#include "cli/settings.h"
#include "core/legible.h"
#include "ops/spec/op_patterns.h"
#include "reports/terminal/baseline_changes.h"

namespace tilefuzz::cli {
namespace {

// A file that does not parse is kept, so that its error is reported.
bool HasWantedOps(const CaseText& text, const std::vector<std::string>& ops) {
  if (ops.empty()) return true;
  const absl::StatusOr<Case> c = text.Parse();
  return !c.ok() ||
         std::ranges::all_of(c->steps, [&](const Step& step) { return AnySelects(ops, step.op); });
}

// Empty without --dump. Cases may share a name, so call this in input order.
std::filesystem::path NextDumpFolder(const CaseText& text, const Options& options,
                                     std::map<std::string, int64_t>& uses_of_name) {
  if (options.dump.empty()) return {};
  const absl::StatusOr<Case> c = text.Parse();
  if (!c.ok()) return {};
  const std::string name = SafeFileName(c->name);
  const int64_t uses = ++uses_of_name[name];
  return std::filesystem::path(options.dump) / (uses == 1 ? name : Cat(name, "~", uses));
}

// Prints the results in input order, and works out the exit status.
class ReplayLog {
 public:
  ReplayLog(const Options& options, const TargetInfo& target)
      : options_(options), target_(target) {}

  // Returns whether to continue.
  bool Add(const absl::StatusOr<Replayed>& checked) {
    if (!continues_) return false;
    if (!checked.ok()) {
      ++totals_.remarks["not replayed"];
      progress_.Clear();
      status_ = MoreSerious(status_, PrintError(checked.status()));
      return continues_ = !absl::IsFailedPrecondition(checked.status());
    }
    const Replayed& result = *checked;
    if (result.verdict.target_lost && Interrupted()) return continues_ = false;
    evidence_.Merge(result.evidence);
    Print(result);
    totals_.Add(result);
    if (result.miss) {
      const bool was_checked =
          result.record ? result.change != BaselineChange::kNotChecked
                        : result.verdict.outcome != Outcome::kError && !result.verdict.lacks_op;
      status_ = MoreSerious(status_, was_checked ? ExitStatus::kFinding : ExitStatus::kNotChecked);
    }
    return !result.verdict.target_lost && std::cout.good();
  }

  ExitStatus Finish() {
    progress_.Clear();
    (options_.json ? std::cerr : std::cout) << changes_.Describe(target_);
    std::cout.flush();
    std::cerr << totals_.Describe(target_);
    if (Interrupted() || status_ != ExitStatus::kClean) return status_;
    return MoreSerious(
        PrintInconclusive(InconclusiveCaseReasons(evidence_, RequiredChecks::kAnyCheck)),
        PrintInconclusive(
            InconclusiveOpReasons(evidence_, options_.ops, RequiredChecks::kAnyCheck)));
  }

 private:
  void Print(const Replayed& result) {
    if (result.record) changes_.Add(result);
    if (options_.json) {
      std::cout << ToJsonLine(ToJson(result, target_.name)) << "\n";
    } else if (!result.record) {
      progress_.Clear();
      std::cout << DescribeReplayed(result);
    } else if (progress_.Due()) {
      progress_.Show(Cat(WithCommas(evidence_.cases), " cases compared"));
    }
    if (target_.isolated) std::cout.flush();
  }

  const Options& options_;
  const TargetInfo& target_;
  Evidence evidence_;
  BaselineChanges changes_;
  ReplayTotals totals_;
  ProgressLine progress_;
  bool continues_ = true;
  ExitStatus status_ = ExitStatus::kClean;
};

// If the target does not start, still report bad files: their exit status takes precedence.
ExitStatus GiveUp(const absl::Status& cause, CaseFiles& files) {
  ExitStatus status = PrintError(cause);
  if (status != ExitStatus::kNotChecked) return status;
  while (const std::optional<CaseText> text = files.Next()) {
    if (const absl::Status parsed = text->Parse().status(); !parsed.ok())
      status = PrintError(parsed);
  }
  return status;
}

}  // namespace

absl::StatusOr<ExitStatus> Replay(const Options& options) {
  if (options.shapes_only && !options.dump.empty()) {
    return Invalid("--dump: with --shapes-only there are no values to write");
  }
  ASSIGN_OR_RETURN(const PropertySet properties, PropertiesNamed(options.properties));
  const Suite suite = SuiteFromFlags(options);
  const auto load_known = [&]() -> absl::StatusOr<std::vector<KnownIssue>> {
    RETURN_IF_ERROR(Within("--op", CheckOpWords(options.ops)));
    return LoadKnownIssues(suite.known);
  };
  ASSIGN_OR_RETURN(std::vector<KnownIssue> known, WithOpsOfTarget(suite.target, load_known));
  if (!options.chip.empty()) RETURN_IF_ERROR(Within("--chip", LoadChip(options.chip).status()));
  CaseFiles files(options.paths);
  const absl::StatusOr<std::unique_ptr<TargetPool>> started = StartTarget(options, options.jobs);
  if (!started.ok()) return GiveUp(started.status(), files);
  TargetPool& pool = **started;
  std::cerr << Legible(NoteOnOtherReleases(suite.known, pool.info()));
  CatchInterrupts();

  const Replayer replayer = {
      options,
      {.domain = pool.domain(), .properties = properties, .shapes_only = options.shapes_only},
      IssuesOfTarget(std::move(known), pool.info())};
  ReplayLog log(options, pool.info());
  std::map<std::string, int64_t> uses_of_name;
  pool.RunInOrder([&]() -> TargetPool::Task {
    std::optional<CaseText> text = Interrupted() ? std::nullopt : files.Next();
    while (text && !HasWantedOps(*text, options.ops)) text = files.Next();
    if (!text) return nullptr;
    std::filesystem::path folder = NextDumpFolder(*text, options, uses_of_name);
    return [&, folder = std::move(folder), text = *std::move(text)](
               Target& target, int /*slot*/) -> TargetPool::Finish {
      return [&, result = replayer.Replay(text, folder, target)] { return log.Add(result); };
    };
  });
  return log.Finish();
}

}  // namespace tilefuzz::cli
