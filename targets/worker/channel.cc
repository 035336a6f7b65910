#include "targets/worker/channel.h"

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "core/case/limits.h"
#include "core/cut_off.h"
#include "core/file.h"

namespace tilefuzz {
namespace {

static_assert(std::endian::native == std::endian::little, "The protocol is little-endian.");

struct Header {
  uint64_t json_bytes;
  uint64_t data_bytes;
};
using HeaderBytes = std::array<char, sizeof(Header)>;

constexpr uint64_t kMaxDataBytes = kMaxElementsWithValues * sizeof(double);
constexpr size_t kFirstReadBytes = 1 << 20;
constexpr int64_t kPollMilliseconds = 100;
// Most calls end within this time, so that their worker can close its device cleanly.
constexpr std::chrono::seconds kWaitAfterCutOff(1);

absl::Status PeerGone() { return absl::AbortedError("the connection is closed"); }

}  // namespace

absl::StatusOr<SocketPair> SocketPair::Open() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return SystemError("cannot make a socket");
  }
  return SocketPair{Descriptor(ends[0]), Descriptor(ends[1])};
}

Channel::Channel(Descriptor socket, WorkerLog& log, const Channel* exit_notices)
    : socket_(std::move(socket)),
      log_(&log),
      exit_notices_(exit_notices == nullptr ? -1 : exit_notices->socket_.get()) {}

absl::Status Channel::Send(const Message& message, Deadline deadline) {
  const auto header = std::bit_cast<HeaderBytes>(Header{message.json.size(), message.data.size()});
  RETURN_IF_ERROR(Write(std::string(header.begin(), header.end()) + message.json, deadline));
  return Write(message.data, deadline);
}

absl::StatusOr<Message> Channel::Receive(Deadline deadline) {
  RETURN_IF_ERROR(Await(POLLIN, deadline));
  HeaderBytes bytes;
  RETURN_IF_ERROR(Read(bytes, deadline));
  const auto header = std::bit_cast<Header>(bytes);
  if (header.json_bytes > kMaxDocumentBytes || header.data_bytes > kMaxDataBytes) {
    return absl::DataLossError("a frame is over the size limit");
  }
  // The buffer grows as data arrives, so that a corrupt header alone cannot allocate a gibibyte.
  const auto read = [&](std::string& part, size_t size) {
    for (size_t had = 0; had < size; had = part.size()) {
      part.resize(std::min(size, std::max(kFirstReadBytes, 8 * had)));
      RETURN_IF_ERROR(Read(std::span(part).subspan(had), deadline));
    }
    return absl::OkStatus();
  };
  Message message;
  RETURN_IF_ERROR(read(message.json, header.json_bytes));
  RETURN_IF_ERROR(read(message.data, header.data_bytes));
  return message;
}

absl::Status Channel::Pass(const Descriptor& descriptor) {
  char byte = 0;
  iovec payload = {&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> rights{};
  msghdr message = {.msg_iov = &payload,
                    .msg_iovlen = 1,
                    .msg_control = rights.data(),
                    .msg_controllen = rights.size()};
  cmsghdr* const header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof(int));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  const int number = descriptor.get();
  std::memcpy(CMSG_DATA(header), &number, sizeof number);
  const ssize_t sent = sendmsg(socket_.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL);
  return sent == 1 ? absl::OkStatus() : PeerGone();
}

void Channel::StopSending() { shutdown(socket_.get(), SHUT_WR); }

absl::Status Channel::Await(int16_t event, Deadline deadline) {
  // Spin briefly: on a virtual machine, waking an idle core is slower than a fast target's reply.
  constexpr std::chrono::microseconds kQuick(250);
  const Deadline start = Deadline::clock::now();
  std::optional<Deadline> given_up_at;
  while (true) {
    // In this order, what was printed or sent before an event is seen with it.
    std::array<pollfd, 3> watched = {
        {{exit_notices_, POLLIN}, {socket_.get(), event}, {log_->reader(), POLLIN}}};
    const auto& [exit_notices, socket, log] = watched;
    const int64_t milliseconds_left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now()).count();
    const bool spins = was_quick_ && Deadline::clock::now() < start + kQuick;
    if (spins) sched_yield();
    const int64_t wait = spins ? 0 : std::clamp<int64_t>(milliseconds_left, 0, kPollMilliseconds);
    if (poll(watched.data(), watched.size(), wait) < 0) {
      if (errno == EINTR) continue;
      return SystemError("cannot wait for the worker");
    }
    if (log.revents != 0) log_->Drain();
    if (socket.revents != 0) {
      was_quick_ = Deadline::clock::now() < start + kQuick;
      return absl::OkStatus();
    }
    if (exit_notices.revents != 0) return PeerGone();
    if (milliseconds_left <= 0) return absl::DeadlineExceededError("no answer in time");
    if (!given_up_at && IsCutOff()) given_up_at = After(kWaitAfterCutOff);
    if (given_up_at && Clock::now() >= *given_up_at) return absl::CancelledError("cut off");
  }
}

absl::Status Channel::AwaitRetry(ssize_t result, int16_t event, Deadline deadline) {
  return result < 0 && errno == EAGAIN ? Await(event, deadline) : PeerGone();
}

absl::Status Channel::Write(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    const ssize_t sent =
        send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) {
      bytes.remove_prefix(sent);
    } else {
      RETURN_IF_ERROR(AwaitRetry(sent, POLLOUT, deadline));
    }
  }
  return absl::OkStatus();
}

absl::Status Channel::Read(std::span<char> bytes, Deadline deadline) {
  while (!bytes.empty()) {
    const ssize_t received = recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (received > 0) {
      bytes = bytes.subspan(received);
    } else {
      RETURN_IF_ERROR(AwaitRetry(received, POLLIN, deadline));
    }
  }
  return absl::OkStatus();
}

}  // namespace tilefuzz
