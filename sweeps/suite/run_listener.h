// How a run that is under way talks to whoever started it.
#pragma once

#include <functional>
#include <string>

#include "core/case/case.h"
#include "properties/verdict.h"

namespace tilefuzz {

struct StartedSuite;
struct SuiteState;

struct RunListener {
  // Any thread may ask.
  std::function<bool()> interrupted = [] { return false; };
  // Every change to the run's state is made inside this, one at a time, and leaves the state whole.
  std::function<void(const std::function<void()>&)> change = [](const auto& make) { make(); };

  // A suite's search begins.
  std::function<void(const StartedSuite&, const SuiteState&)> on_search = [](auto&, auto&) {};
  // Anything else begins, such as "Shrinking: 3 of 12".
  std::function<void(const std::string&)> on_phase = [](auto&) {};
  // If set, it is shown each case of the search, in order. All are then checked for every property,
  // as a replay would, even on a slow target.
  std::function<void(const Case&, const Verdict&)> on_case;
};

}  // namespace tilefuzz
