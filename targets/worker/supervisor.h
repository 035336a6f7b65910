// The Python process that imports a target once, and forks a fresh worker from itself on request.
#pragma once

#include <sys/types.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "targets/target.h"
#include "targets/worker/channel.h"
#include "targets/worker/log.h"

namespace tilefuzz {

// Every process below it ends when it is destroyed, and also when our own process dies.
class Supervisor {
 public:
  // Waits up to `limit` for the import. `arguments` are those of run_worker.py.
  static absl::StatusOr<std::unique_ptr<Supervisor>> Start(
      const std::string& python, const std::vector<std::string>& arguments,
      std::chrono::milliseconds limit);

  Supervisor(WorkerLog log, Descriptor socket, std::filesystem::path package);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // False once it has failed to answer. It must then be replaced.
  bool responsive() const { return responsive_; }
  bool has_worker() const { return worker_.has_value(); }
  WorkerLog& log() { return log_; }

  // Forks a worker and returns its greeting. If that or a reply does not come, the worker is ended,
  // and the problem is a crash or a hang. After a restart, a target does not describe itself again.
  Answer<Message> StartWorker(std::chrono::milliseconds limit, bool is_restart = false);
  Answer<Message> Ask(const Message& request, std::chrono::milliseconds limit);
  // Lets the worker, if there is one, close its device.
  void StopWorker();

  // Runs a shell command while there is no worker.
  absl::Status Reset(const std::string& command, std::chrono::milliseconds limit);

 private:
  absl::Status Spawn(std::vector<std::string> command, const Descriptor& socket);
  absl::Status AwaitImport(const std::string& python, std::chrono::milliseconds limit);
  Answer<Message> AwaitWorker(Deadline deadline);
  Problem HandleLostWorker(const absl::Status& cause);
  // Waits for the worker to end, and kills it after `patience`. Gives its exit status.
  std::optional<int> EndWorker(std::chrono::milliseconds grace);
  std::optional<int> AwaitExit(std::chrono::milliseconds limit);

  WorkerLog log_;
  Channel control_;
  std::optional<Channel> worker_;
  std::filesystem::path package_;
  std::optional<pid_t> warden_;  // Our only child. It runs the supervisor and cleans up after it.
  bool responsive_ = true;
};

// Importing, opening a device and resetting it may take this many timeouts, and at least a minute.
inline constexpr int kTimeoutsToStart = 10;
inline std::chrono::milliseconds TimeToStart(std::chrono::milliseconds timeout) {
  return std::max<std::chrono::milliseconds>(kTimeoutsToStart * timeout, std::chrono::minutes(1));
}

// Unavailable, with the problem's detail on the lines after its message.
absl::Status NotStarted(const Problem& problem);

}  // namespace tilefuzz
