// tilefuzz replay
#include <algorithm>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/outputs.h"
#include "cli/progress/progress_line.h"
#include "cli/settings.h"
#include "corpus/case_files.h"
#include "properties/check.h"
#include "reports/export/npy.h"
#include "reports/terminal/baseline_changes.h"
#include "reports/terminal/replayed.h"
#include "sweeps/tally/evidence.h"

namespace tilefuzz::cli {
namespace {

struct Checked {
  Replayed result;
  Evidence evidence;
};

// A file that does not parse is wanted, so that its error is told.
bool HasWantedOps(const CaseText& text, const std::vector<std::string>& ops) {
  if (ops.empty()) return true;
  const absl::StatusOr<Case> c = text.Parse();
  return !c.ok() || std::ranges::all_of(c->steps, [&](const Step& step) {
    return std::ranges::count(ops, step.op) > 0;
  });
}

class Replayer {
 public:
  Replayer(const Options& options, const TargetPool& pool, PropertySet properties,
           std::vector<KnownIssue> known)
      : options_(options),
        known_(std::move(known)),
        target_(pool.info()),
        check_{
            .domain = pool.domain(), .properties = properties, .shapes_only = options.shapes_only} {
  }

  // Empty if nothing is dumped. Is called in input order, since cases may share a name.
  std::filesystem::path NextDumpFolder(const CaseText& text) {
    if (options_.dump.empty()) return {};
    const absl::StatusOr<Case> c = text.Parse();
    if (!c.ok()) return {};
    const std::string name = SafeFileName(c->name);
    const int64_t uses = ++uses_of_name_[name];
    return std::filesystem::path(options_.dump) / (uses == 1 ? name : Cat(name, "~", uses));
  }

  absl::StatusOr<Checked> CheckOne(const CaseText& text, const std::filesystem::path& dump_folder,
                                   Target& target) const {
    Replayed result;
    ASSIGN_OR_RETURN(result.c, text.Parse());
    const absl::StatusOr<Chip> chip =
        LoadChip(options_.chip.empty() ? result.c.chip : options_.chip);
    if (!chip.ok()) return Within(Cat(text.Origin(), ": chip"), chip.status());
    CheckOptions check = check_;
    check.chip = &*chip;
    RETURN_IF_ERROR(Within(text.Origin(), TakeBaseline(result, check)));
    absl::Status dumped;
    if (!dump_folder.empty()) {
      check.observe = [&](const std::string& name, DType dtype, const HostTensor& values) {
        dumped.Update(WriteOutput(dump_folder / Cat(SafeFileName(name), ".npy"), OutputKind::kArray,
                                  options_, ToNpy(dtype, values)));
      };
    }
    result.verdict = Check(result.c, target, check);
    RETURN_IF_ERROR(dumped);
    if (result.verdict.outcome == Outcome::kError) {
      // A case past a limit is bad input, and no fault of the target.
      const bool shapes_only = options_.shapes_only || !target.info().computes_values;
      RETURN_IF_ERROR(Within(text.Origin(), CheckLimits(result.c, shapes_only)));
    }
    HoldToExpectation(result, !check.shapes_only && check.properties.Has(Property::kValues));
    Evidence evidence;
    evidence.Add(result.c, *chip, result.verdict, {.is_saved = true, .is_known = !result.miss});
    return Checked{std::move(result), std::move(evidence)};
  }

  // Says whether to go on.
  bool Report(const absl::StatusOr<Checked>& checked) {
    if (!goes_on_) return false;
    if (!checked.ok()) {
      ++remarks_["not replayed"];
      progress_.Clear();
      status_ = MoreSerious(status_, Complain(checked.status()));
      return goes_on_ = !absl::IsFailedPrecondition(checked.status());
    }
    const Replayed& result = checked->result;
    if (result.verdict.target_lost && Interrupted()) return goes_on_ = false;
    evidence_.Merge(checked->evidence);
    Print(result);
    if (const std::string remark = RemarkOn(result); !remark.empty()) ++remarks_[remark];
    if (result.miss) {
      ++missed_;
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
    std::string summary =
        Cat(WithCommas(evidence_.cases - missed_), " of ", WithCommas(evidence_.cases),
            " cases as expected on ", Printable(target_.name));
    for (const auto& [remark, count] : remarks_)
      summary += Cat("; ", WithCommas(count), " ", remark);
    std::cerr << summary << "\n";
    if (Interrupted()) return ExitStatus::kInterrupted;
    if (status_ != ExitStatus::kClean) return status_;
    return MoreSerious(ComplainOfDoubts(DoubtsOnCases(evidence_, Needs::kAnyCheck)),
                       ComplainOfDoubts(DoubtsOnOps(evidence_, options_.ops, Needs::kAnyCheck)));
  }

 private:
  // A baseline's case is checked for the properties that it was checked for then.
  absl::Status TakeBaseline(Replayed& result, CheckOptions& check) const {
    ASSIGN_OR_RETURN(result.record, BaselineRecordOf(result.c));
    if (!result.record) return absl::OkStatus();
    const std::string& then = result.record->target;
    if (options_.target.empty() && !then.empty() && then != target_.name) {
      return absl::FailedPreconditionError(
          Cat("the baseline is of ", then, "; say with --target what to compare with it"));
    }
    if (options_.properties.empty()) {
      ASSIGN_OR_RETURN(check.properties, PropertiesNamed(result.record->properties));
    }
    return absl::OkStatus();
  }

  // No known issue excuses a case that does worse than in its baseline.
  void HoldToExpectation(Replayed& result, bool wants_values) const {
    if (result.record) {
      result.change = ChangeSince(result.record->behaviour, result.verdict, wants_values);
      if (result.change <= BaselineChange::kNotChecked)
        result.miss = "was " + DescribeChange(result);
      return;
    }
    result.known = FindKnownIssue(known_, result.c, result.verdict);
    if (result.known == nullptr) result.miss = MissedExpectation(result.c, result.verdict);
  }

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
  std::vector<KnownIssue> known_;
  const TargetInfo& target_;
  CheckOptions check_;
  Evidence evidence_;
  BaselineChanges changes_;
  int64_t missed_ = 0;
  std::map<std::string, int64_t> remarks_;  // For the last line, with their numbers of cases.
  std::map<std::string, int64_t> uses_of_name_;
  ProgressLine progress_;
  bool goes_on_ = true;
  ExitStatus status_ = ExitStatus::kClean;
};

// A bad file outranks a target that does not start.
ExitStatus GiveUp(const absl::Status& cause, CaseFiles& files) {
  ExitStatus status = Complain(cause);
  if (status != ExitStatus::kNotChecked) return status;
  while (const std::optional<CaseText> text = files.Next()) {
    if (const absl::Status parsed = text->Parse().status(); !parsed.ok()) status = Complain(parsed);
  }
  return status;
}

}  // namespace

absl::StatusOr<ExitStatus> Replay(const Options& options) {
  if (options.shapes_only && !options.dump.empty()) {
    return Invalid("--dump: with --shapes-only there are no values to write");
  }
  ASSIGN_OR_RETURN(const PropertySet properties, PropertiesNamed(options.properties));
  ASSIGN_OR_RETURN(std::vector<KnownIssue> known, WantedIssues(options));
  if (!options.chip.empty()) RETURN_IF_ERROR(Within("--chip", LoadChip(options.chip).status()));
  for (const std::string& op : options.ops) {
    if (FindOp(op) == nullptr) return Invalid("--op: ", NotOneOf(op, OpNames()));
  }
  CaseFiles files(options.paths);
  const absl::StatusOr<std::unique_ptr<TargetPool>> started = StartTarget(options, options.jobs);
  if (!started.ok()) return GiveUp(started.status(), files);
  TargetPool& pool = **started;
  std::cerr << Printable(NoteOnOtherReleases(options.known, pool.info()));
  CatchInterrupts();

  Replayer replayer(options, pool, properties, IssuesOfTarget(std::move(known), pool.info()));
  pool.RunInOrder([&]() -> TargetPool::Task {
    std::optional<CaseText> text = Interrupted() ? std::nullopt : files.Next();
    while (text && !HasWantedOps(*text, options.ops)) text = files.Next();
    if (!text) return nullptr;
    std::filesystem::path folder = replayer.NextDumpFolder(*text);
    return [&, folder = std::move(folder), text = *std::move(text)](
               Target& target, int /*slot*/) -> TargetPool::Finish {
      return
          [&, result = replayer.CheckOne(text, folder, target)] { return replayer.Report(result); };
    };
  });
  return replayer.Finish();
}

}  // namespace tilefuzz::cli
