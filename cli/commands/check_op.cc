// tilefuzz check-op
#include "sweeps/score/check_op.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/settings.h"
#include "ops/described/op.h"
#include "ops/spec/op_patterns.h"
#include "reports/terminal/description_report.h"
#include "targets/worker/reference_target.h"

namespace tilefuzz::cli {
namespace {

// A word is a file if it is named like one, and else an op.
Options WithPathsAsFlags(Options options) {
  for (const std::string& word : std::exchange(options.paths, {}))
    (IsPythonFile(word) ? options.op_files : options.ops).push_back(word);
  return options;
}

absl::StatusOr<std::vector<const OpSpec*>> OpsToCheck(const Options& options) {
  std::vector<const OpSpec*> ops;
  for (const OpSpec& op : AllOps()) {
    const bool is_users =
        std::ranges::any_of(op.configs, [](const auto& x) { return !x->shipped(); }) ||
        op.is_users();
    if (options.ops.empty() ? !is_users : !AnySelects(options.ops, op.name)) continue;
    if (!op.built_in || !op.configs.empty()) {
      ops.push_back(&op);
    } else if (std::ranges::count(options.ops, op.name) > 0) {
      return Invalid(op.name, " is a built-in op, and no op file gives it a config");
    }
  }
  if (ops.empty())
    return Invalid("check-op needs a Python file that describes an op; see docs/your-op.md");
  return ops;
}

absl::StatusOr<ExitStatus> CheckOps(const Options& options) {
  constexpr int64_t kDefaultCalls = 300;
  RETURN_IF_ERROR(LoadAllOps(options));
  ASSIGN_OR_RETURN(const GeneratorSettings settings, GeneratorSettingsFromFlags(options));
  ASSIGN_OR_RETURN(const std::vector<const OpSpec*> ops, OpsToCheck(options));
  ASSIGN_OR_RETURN(const std::unique_ptr<TargetPool> pool,
                   TargetPool::Start(MakeReferenceTarget, options.jobs));
  CatchInterrupts();

  Json reports = Json::array();
  ExitStatus status = ExitStatus::kClean;
  const auto check = [&](const OpSpec* op, Target& right) {
    return CheckDescription(*op, settings, options.seed.value_or(kDefaultSeed),
                            options.cases.value_or(kDefaultCalls), right, Interrupted);
  };
  const auto print = [&](const OpSpec* /*op*/, const DescriptionReport& report) {
    if (Interrupted()) return absl::OkStatus();
    (options.json ? std::cerr : std::cout) << ToString(report) << std::flush;
    reports.push_back(ToJson(report));
    if (!report.faults.empty()) status = ExitStatus::kFinding;
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(pool->ForEach(ops, Interrupted, check, print));
  if (options.json) std::cout << ToJsonDocument(reports);
  return status;
}

}  // namespace

absl::StatusOr<ExitStatus> CheckOp(const Options& options) {
  return CheckOps(WithPathsAsFlags(options));
}

}  // namespace tilefuzz::cli
