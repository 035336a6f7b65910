// Does something many times a second on a thread of its own, until it is destroyed.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace tilefuzz::cli {

class Ticker {
 public:
  explicit Ticker(std::function<void()> tick)
      : thread_([this, tick = std::move(tick)] {
          while (!WaitForEnd()) tick();
        }) {}

  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;

  ~Ticker() {
    {
      const std::lock_guard lock(mutex_);
      is_ending_ = true;
    }
    ending_.notify_one();
    thread_.join();
  }

 private:
  bool WaitForEnd() {
    std::unique_lock lock(mutex_);
    return ending_.wait_for(lock, std::chrono::milliseconds(25), [this] { return is_ending_; });
  }

  std::mutex mutex_;
  std::condition_variable ending_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace tilefuzz::cli
