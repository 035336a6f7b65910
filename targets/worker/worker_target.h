// A target that runs in a Python process of its own, so that its crashes and hangs are findings.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "targets/target.h"

namespace tilefuzz {

struct WorkerOptions {
  std::string target;  // "torch", "ttnn", "ttnn-dry", "ttnn-sim", or the path of a .py file.
  std::string python;  // If empty, the one that suits the target.
  std::string ttnn;    // The release of TTNN to use. If empty, the tested one or that of `python`.
  std::string ttsim;   // The simulator's library, if not the one that was set up.
  std::vector<std::string> op_files;
  std::vector<std::string> settings;  // More for the target's loader, each as NAME=VALUE.
  // For one upload, call or download. Zero is the target's own default.
  std::chrono::milliseconds timeout{0};
  std::string reset_command;  // Run by the shell after a crash or a hang, before the restart.
};

// The user's own TTNN comes before one that was set up. Where there is neither, the worker reports
// what is missing.
std::string PythonFor(const WorkerOptions& options);

// Gives Unavailable, with what to install or repair, if the target does not start.
absl::StatusOr<std::unique_ptr<Target>> StartWorkerTarget(const WorkerOptions& options);

// LoadOpFile, with the Python and the timeout of that target. It may also be the device model.
absl::StatusOr<std::vector<std::string>> LoadOpFileFor(WorkerOptions options,
                                                       const std::string& path);

// Lets the references of the shipped ops run in the Python that suits that target.
void UseForShippedOps(WorkerOptions options);

}  // namespace tilefuzz
