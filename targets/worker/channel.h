// Framed messages on a socket, with deadlines. docs/targets.md describes the frames.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "targets/worker/descriptor.h"
#include "targets/worker/log.h"

namespace tilefuzz {

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline After(std::chrono::milliseconds time) {
  return std::chrono::steady_clock::now() + time;
}

struct Message {
  std::string json;
  std::string data;  // A tensor's raw values, or nothing.
};

struct SocketPair {
  static absl::StatusOr<SocketPair> Open();

  Descriptor ours;
  Descriptor theirs;
};

// Errors are DeadlineExceeded, Aborted if the peer has gone, DataLoss for a bad frame, and
// Cancelled if the command is cut off.
class Channel {
 public:
  // While it waits, a channel drains `log`, so that a peer that prints never blocks. The peer
  // counts as gone once `exit_notices` is readable, since the peer's children may keep the socket
  // open. Both must outlive the channel.
  Channel(Descriptor socket, WorkerLog& log, const Channel* exit_notices = nullptr);

  absl::Status Send(const Message& message, Deadline deadline);
  absl::StatusOr<Message> Receive(Deadline deadline);
  // Gives the peer a copy of the descriptor, with one byte.
  absl::Status Pass(const Descriptor& descriptor);
  // The peer reads the end of the stream, and can still answer.
  void StopSending();

 private:
  absl::Status Await(int16_t event, Deadline deadline);
  absl::Status Write(std::string_view bytes, Deadline deadline);
  absl::Status Read(std::span<char> bytes, Deadline deadline);
  // After a transfer that moved nothing and returned `result`.
  absl::Status AwaitRetry(ssize_t result, int16_t event, Deadline deadline);

  Descriptor socket_;
  WorkerLog* log_;
  int exit_notices_;
  bool was_quick_ = true;  // The peer, in the last wait.
};

}  // namespace tilefuzz
