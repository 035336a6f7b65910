// tilefuzz show
#include <iostream>

#include "cli/checked_case.h"
#include "cli/commands/commands.h"
#include "core/legible.h"
#include "properties/case_run.h"
#include "reports/terminal/tensor_ascii.h"
#include "reports/terminal/terminal.h"
#include "targets/model/model_target.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Show(const Options& options) {
  ASSIGN_OR_RETURN(const CaseOnChip given, LoadCaseFromFlags(options));
  const auto& [c, chip] = given;
  RETURN_IF_ERROR(Within(options.paths[0], CheckLimits(c, /*shapes_only=*/true)));

  // Each op chooses its output's memory config, so run the steps on the device model.
  const std::unique_ptr<Target> model = MakeModelTarget();
  const CheckOptions check = {.chip = &chip, .shapes_only = true};
  VerdictBuilder result(model->info(), check.properties);
  CaseRun run(c, *model, check, result);
  run.RunSteps();

  std::cout << Legible(
                   Cat(c.name, " on ", chip.name, "; outputs as the device model places them.\n"))
            << "A cell names its core or bank, and its rows x columns of data; * marks padding.\n";
  for (const Input& tensor : c.tensors) std::cout << DescribeTensor(tensor.name, tensor.spec, chip);
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t s = 0; s < c.steps.size(); ++s) {
    const Step& step = c.steps[s];
    std::cout << Legible(Cat("\n", step, "\n"));
    if (const HeldTensor* output = FindHeld(run.transcript(), step.output)) {
      std::cout << DescribeTensor(output->name, output->spec, chip);
    } else if (result.verdict().lacks_op && traced[s].inferred.ok()) {
      std::cout << Indented(Cat("The ", result.verdict().message,
                                ", so outputs are in DRAM unless the step asks otherwise."));
      for (size_t i = 0; i < step.output_count(); ++i)
        std::cout << DescribeTensor(step.OutputAt(i), traced[s].inferred->at(i).output, chip);
    } else {
      const bool has_run = !result.verdict().lacks_op;
      std::cout << Indented(has_run ? Cat(result.verdict().outcome, ": ", result.verdict().message)
                                    : MessageOf(traced[s].inferred.status()));
      break;
    }
  }
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
