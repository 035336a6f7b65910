// tilefuzz replay
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/file.h"
#include "core/spec_json.h"
#include "corpus/case_files.h"
#include "corpus/known.h"
#include "reports/npy.h"
#include "reports/terminal.h"
#include "reports/wording.h"

namespace tilefuzz::cli {
namespace {

struct Replayed {
  Case c;
  Verdict verdict;
  const KnownIssue* known = nullptr;
};

Json ComparedToJson(const Replayed& result) {
  Json steps = Json::array();
  for (const auto& [step, elements, undetermined] : result.verdict.compared) {
    steps.push_back({{"step", step},
                     {"op", result.c.steps[step].op},
                     {"elements", elements},
                     {"undetermined", undetermined}});
  }
  return steps;
}

Json ResultToJson(const Replayed& result, const std::string& target,
                  const std::optional<std::string>& miss) {
  const Verdict& verdict = result.verdict;
  Json json = {{"case", result.c.name}, {"target", target}, {"outcome", NameOf(verdict.outcome)}};
  if (verdict.property) json["property"] = NameOf(*verdict.property);
  json["step"] = verdict.step;
  json["message"] = verdict.FullMessage();
  json["as_expected"] = !miss;
  if (miss) json["missed"] = *miss;
  if (result.known != nullptr) json["known"] = result.known->id;
  json["checked"] = verdict.checked.Names();
  if (!verdict.compared.empty()) json["compared"] = ComparedToJson(result);
  if (!verdict.output || !verdict.output->shape) return json;
  Json& output = json["output"] = {{"shape", ToJson(verdict.output->shape->dims())}};
  if (const auto& placement = verdict.output->placement) {
    output["padded_shape"] = ToJson(placement->padded_shape.dims());
    output["dtype"] = NameOf(placement->dtype);
    output["layout"] = NameOf(placement->layout);
    output["memory"] = ToJson(placement->memory);
  }
  return json;
}

std::string DescribeResult(const Replayed& result, const std::optional<std::string>& miss) {
  const Verdict& verdict = result.verdict;
  std::string text = Cat(verdict.outcome);
  text.resize(std::max<size_t>(text.size(), 7), ' ');
  text += Cat(" ", Printable(result.c.name), "\n");
  if (verdict.failed()) {
    return text + DescribeFailure(result.c, verdict) +
           (result.known != nullptr ? Indented(Cat("known as ", result.known->id)) : "");
  }
  text += Indented(verdict.FullMessage());
  for (const auto& [step, elements, undetermined] : verdict.compared) {
    if (undetermined == 0) continue;
    text += Indented(Cat(result.c.steps[step].op, ": ", WithCommas(undetermined), " of ",
                         Counted(elements, "element"), " not judged"));
  }
  return text + (miss ? Indented(Cat("NOT AS EXPECTED: ", *miss)) : "");
}

// What the last line says of a case that neither passed in full nor failed, after their number.
std::string RemarkOn(const Replayed& result, bool missed) {
  const Verdict& verdict = result.verdict;
  if (verdict.lacks_op) return "with an op that it lacks";
  if (verdict.passed_unjudged()) return "passed with no element judged";
  if (!missed || result.c.expect.outcome != Outcome::kPass) return "";
  if (verdict.outcome == Outcome::kRefused) return "refused, though expected to pass";
  return verdict.outcome == Outcome::kOutOfMemory ? "out of memory, though expected to pass" : "";
}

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
        target_(pool.info().name),
        check_{
            .domain = pool.domain(), .properties = properties, .shapes_only = options.shapes_only},
        flushes_each_result_(pool.info().isolated) {}

  // Empty if nothing is dumped. Is called in input order, since cases may share a name.
  std::filesystem::path NextDumpFolder(const CaseText& text) {
    if (options_.dump.empty()) return {};
    const absl::StatusOr<Case> c = text.Parse();
    if (!c.ok()) return {};
    const std::string name = SafeFileName(c->name);
    const int64_t uses = ++uses_of_name_[name];
    return std::filesystem::path(options_.dump) / (uses == 1 ? name : Cat(name, "~", uses));
  }

  absl::StatusOr<Replayed> CheckOne(const CaseText& text, const std::filesystem::path& dump_folder,
                                    Target& target) const {
    ASSIGN_OR_RETURN(Case c, text.Parse());
    const absl::StatusOr<Chip> chip = LoadChip(options_.chip.empty() ? c.chip : options_.chip);
    if (!chip.ok()) return Within(Cat(text.Origin(), ": chip"), chip.status());
    CheckOptions check = check_;
    check.chip = &*chip;
    absl::Status dumped;
    if (!dump_folder.empty()) {
      check.observe = [&](const std::string& name, DType dtype, const HostTensor& values) {
        dumped.Update(
            WriteFile(dump_folder / Cat(SafeFileName(name), ".npy"), ToNpy(dtype, values)));
      };
    }
    Verdict verdict = Check(c, target, check);
    RETURN_IF_ERROR(dumped);
    if (verdict.outcome == Outcome::kError) {
      // A case past a limit is bad input, and no fault of the target.
      const bool shapes_only = options_.shapes_only || !target.info().computes_values;
      RETURN_IF_ERROR(Within(text.Origin(), CheckLimits(c, shapes_only)));
    }
    const KnownIssue* const known = FindKnownIssue(known_, c, verdict);
    return Replayed{std::move(c), std::move(verdict), known};
  }

  // Says whether to go on.
  bool Report(const absl::StatusOr<Replayed>& result) {
    if (!result.ok()) {
      ++remarks_["not replayed"];
      status_ = MoreSerious(status_, Complain(result.status()));
      return true;
    }
    const Verdict& verdict = result->verdict;
    const std::optional<std::string> miss =
        result->known != nullptr ? std::nullopt : MissedExpectation(result->c, verdict);
    std::cout << (options_.json ? ToJsonLine(ResultToJson(*result, target_, miss)) + "\n"
                                : DescribeResult(*result, miss));
    if (flushes_each_result_) std::cout.flush();
    ++cases_;
    missed_ += miss ? 1 : 0;
    if (const std::string remark = RemarkOn(*result, miss.has_value()); !remark.empty()) {
      ++remarks_[remark];
    }
    passed_with_values_ |= verdict.outcome == Outcome::kPass && verdict.judged_values();
    passed_unjudged_ |= verdict.passed_unjudged();
    // Running out of memory, or a refusal that needs no target, is still a case's true outcome.
    checked_any_ |=
        verdict.really_checked() || (verdict.outcome != Outcome::kPass && !verdict.beyond_target);
    if (miss) {
      const bool was_checked = verdict.outcome != Outcome::kError && !verdict.lacks_op;
      status_ = MoreSerious(status_, was_checked ? ExitStatus::kFinding : ExitStatus::kNotChecked);
    }
    return !verdict.target_lost && std::cout.good();
  }

  ExitStatus Finish() {
    std::cout.flush();
    std::string summary = Cat(WithCommas(cases_ - missed_), " of ", WithCommas(cases_),
                              " cases as expected on ", Printable(target_));
    for (const auto& [remark, count] : remarks_)
      summary += Cat("; ", WithCommas(count), " ", remark);
    std::cerr << summary << "\n";
    if (passed_unjudged_ && !passed_with_values_ && status_ == ExitStatus::kClean) {
      status_ = Complain(absl::UnavailableError(std::string(kNoValueJudged)));
    }
    if (!checked_any_ && status_ == ExitStatus::kClean) {
      status_ = Complain(absl::UnavailableError("no case was really checked"));
    }
    return Interrupted() ? ExitStatus::kInterrupted : status_;
  }

 private:
  const Options& options_;
  std::vector<KnownIssue> known_;
  std::string target_;
  CheckOptions check_;
  bool flushes_each_result_;
  int64_t cases_ = 0;
  int64_t missed_ = 0;
  std::map<std::string, int64_t> remarks_;  // For the last line, with their numbers of cases.
  std::map<std::string, int64_t> uses_of_name_;
  bool checked_any_ = false;
  bool passed_with_values_ = false;
  bool passed_unjudged_ = false;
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
  std::cerr << Printable(NoteOnMissingTtnnList(options.known, pool.info()));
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
