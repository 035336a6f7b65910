#include "cli/exit_status.h"

#include <algorithm>
#include <array>
#include <iostream>

#include "core/legible.h"
#include "core/text.h"

namespace tilefuzz::cli {

ExitStatus PrintError(const absl::Status& error) {
  std::cerr << Cat("tilefuzz: ", Legible(MessageOf(error)), "\n");
  return absl::IsUnavailable(error) ? ExitStatus::kNotChecked : ExitStatus::kBadInput;
}

ExitStatus MoreSerious(ExitStatus a, ExitStatus b) {
  constexpr std::array kOrder = {ExitStatus::kInterrupted, ExitStatus::kBadInput,
                                 ExitStatus::kFinding, ExitStatus::kNotChecked, ExitStatus::kClean};
  return std::ranges::find(kOrder, a) < std::ranges::find(kOrder, b) ? a : b;
}

ExitStatus PrintInconclusive(const std::vector<std::string>& reasons) {
  for (const std::string& reason : reasons) PrintError(absl::UnavailableError(reason));
  return reasons.empty() ? ExitStatus::kClean : ExitStatus::kNotChecked;
}

}  // namespace tilefuzz::cli
