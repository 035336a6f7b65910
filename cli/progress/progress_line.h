// Progress on stderr: one redrawn line on a terminal, or an occasional line in a log.
#pragma once

#include <chrono>
#include <string_view>

namespace tilefuzz::cli {

class ProgressLine {
 public:
  ProgressLine();

  // Whether it is time for an update.
  bool Due() const { return std::chrono::steady_clock::now() >= next_; }
  void Show(std::string_view text);
  // Call before printing anything else.
  void Clear();

 private:
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::duration interval_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace tilefuzz::cli
