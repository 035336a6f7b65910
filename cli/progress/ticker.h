// Calls a function periodically on a background thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace tilefuzz::cli {

// Ticks until the returned thread is destroyed or assigned to.
inline std::jthread StartTicker(std::function<void()> tick) {
  return std::jthread([tick = std::move(tick)](const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kPeriod(25);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;  // Unlike sleep_for, it wakes at once on a stop request.
    while (!sleeper.wait_for(lock, stop, kPeriod, [&] { return stop.stop_requested(); })) tick();
  });
}

}  // namespace tilefuzz::cli
