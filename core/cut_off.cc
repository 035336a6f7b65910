#include "core/cut_off.h"

#include <atomic>
#include <csignal>

namespace tilefuzz {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<Clock::time_point> cut_off_time = Clock::time_point::max();

}  // namespace

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool Interrupted() { return interrupted; }

void CutOffAt(Clock::time_point time) { cut_off_time = time; }

bool IsCutOff() { return interrupted || Clock::now() >= cut_off_time.load(); }

}  // namespace tilefuzz
