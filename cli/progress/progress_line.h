// How far a run has come. On a terminal it is one line that is redrawn; in a log, a line now and
// then. It goes to stderr.
#pragma once

#include <chrono>
#include <string_view>

namespace tilefuzz::cli {

class ProgressLine {
 public:
  ProgressLine();

  // Whether it is time to show another.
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
