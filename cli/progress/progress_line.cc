#include "cli/progress/progress_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "core/text.h"

namespace tilefuzz::cli {

ProgressLine::ProgressLine()
    : on_terminal_(isatty(STDERR_FILENO) == 1),
      interval_(std::chrono::milliseconds(on_terminal_ ? 100 : 5000)),
      next_(std::chrono::steady_clock::now() + interval_) {}

void ProgressLine::Show(std::string_view text) {
  next_ = std::chrono::steady_clock::now() + interval_;
  if (!on_terminal_) {
    std::cerr << Cat(text, "\n");
    interval_ =
        std::min<std::chrono::steady_clock::duration>(interval_ * 2, std::chrono::minutes(1));
    return;
  }
  // A line that wraps cannot be redrawn.
  winsize window = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    text = text.substr(0, window.ws_col - 1);
  }
  std::cerr << Cat("\r", text, "\033[K");
  shown_ = true;
}

void ProgressLine::Clear() {
  if (std::exchange(shown_, false)) std::cerr << "\r\033[K";
}

}  // namespace tilefuzz::cli
