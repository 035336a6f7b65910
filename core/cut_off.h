// When the whole command must end: on Ctrl-C or SIGTERM, or when its time is up. Any thread may
// ask.
#pragma once

#include <chrono>

namespace tilefuzz {

using Clock = std::chrono::steady_clock;

inline double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// After this, the first Ctrl-C or SIGTERM only makes Interrupted() true; a second ends the process.
void CatchInterrupts();
bool Interrupted();

void CutOffAt(Clock::time_point time);

// Interrupted, or past that time. Waits for a worker then time out after a second.
bool IsCutOff();

}  // namespace tilefuzz
