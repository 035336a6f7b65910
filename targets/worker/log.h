// Captures the tail of the output of a worker's processes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "targets/worker/descriptor.h"

namespace tilefuzz {

// A pipe, and the last 64 KiB or more that came through it.
class WorkerLog {
 public:
  static absl::StatusOr<WorkerLog> Open();

  int reader() const { return reader_.get(); }
  int writer() const { return writer_.get(); }

  // Takes what the pipe holds, without waiting.
  void Drain();
  void Clear() { text_.clear(); }

  // The first of `markers` that was printed, with the rest of its line.
  std::optional<std::string> FindMarker(std::span<const std::string> markers) const;
  // The last lines, fit for a report.
  std::string Tail() const;

 private:
  Descriptor reader_;
  Descriptor writer_;  // Kept, so that the reader never meets the end of the pipe.
  std::string text_;
};

// Removes what differs between machines and runs: addresses, colours, and the folders in a Python
// stack trace.
std::string WithoutNoise(std::string_view text);

}  // namespace tilefuzz
