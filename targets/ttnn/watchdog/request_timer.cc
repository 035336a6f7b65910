#include "targets/ttnn/watchdog/request_timer.h"

#include <sys/wait.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <thread>

namespace tilefuzz {
namespace {

using std::chrono::nanoseconds;
using std::chrono::seconds;

constexpr std::chrono::milliseconds kTick(100);
constexpr seconds kMostHostTime(30);
constexpr seconds kMostSimulationTime(120);
// With no compiler running, a process that uses under 1% of a core for this long is blocked.
constexpr seconds kMostBlockedTime(30);
constexpr nanoseconds kLeastWorkInATick = nanoseconds(kTick) / 100;

nanoseconds Read(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

nanoseconds TimeOfOtherThreads() {
  return Read(CLOCK_PROCESS_CPUTIME_ID) - Read(CLOCK_THREAD_CPUTIME_ID);
}

bool HasChildren() {
  siginfo_t ignored = {};
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

struct Spent {
  uint64_t request = 0;
  nanoseconds on_host{0};
  nanoseconds simulating{0};
  nanoseconds blocked{0};
};

}  // namespace

void GiveUp(const char* reason) {
  std::fprintf(stderr, "%s\n", reason);
  std::_Exit(1);
}

RequestTimer::RequestTimer() { std::thread(&RequestTimer::Watch, this).detach(); }

void RequestTimer::Watch() {
  Spent spent;
  for (nanoseconds before = TimeOfOtherThreads();;) {
    std::this_thread::sleep_for(kTick);
    const nanoseconds work = TimeOfOtherThreads() - before;
    before += work;
    const uint64_t request = request_;
    if (request == 0 || request != spent.request) spent = {request};

    (simulated_.exchange(false) ? spent.simulating : spent.on_host) += work;
    // Counted in ticks, so that the time for which a user suspends the run does not count.
    const bool is_blocked = work < kLeastWorkInATick && !HasChildren();
    spent.blocked = is_blocked ? spent.blocked + kTick : nanoseconds(0);

    if (spent.on_host > kMostHostTime) GiveUp("the host hangs: it computes without end");
    if (spent.blocked > kMostBlockedTime) GiveUp("the host hangs: it waits without end");
    if (spent.simulating > kMostSimulationTime) GiveUp("the call is too slow to simulate");
  }
}

}  // namespace tilefuzz
