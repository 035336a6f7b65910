// Limits a request by processor time, so that neither the kernel compiler, which runs in other
// processes, nor a loaded machine can make it look like a hang.
#pragma once

#include <atomic>
#include <cstdint>

namespace tilefuzz {

// Ends the process. The worker's markers tell a hang from a call that is only too slow.
[[noreturn]] void GiveUp(const char* reason);

class RequestTimer {
 public:
  // Its thread runs until the process ends, so it must never be destroyed.
  RequestTimer();

  void Begin() { request_ = ++requests_; }
  void End() { request_ = 0; }
  // The time around such calls is the simulator's, and the rest is the host's.
  void NoteSimulation() { simulated_.store(true, std::memory_order_relaxed); }

 private:
  [[noreturn]] void Watch();

  uint64_t requests_ = 0;
  std::atomic<uint64_t> request_ = 0;  // Zero between requests.
  std::atomic<bool> simulated_ = false;
};

}  // namespace tilefuzz
