// The requests and replies of docs/targets.md. No reply is trusted.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/json.h"
#include "targets/target.h"
#include "targets/worker/channel.h"

namespace tilefuzz {

inline constexpr int kProtocolVersion = 1;

// To the supervisor.
Message StartRequest(bool is_restart);
Message ResetRequest(const std::string& command);
Message SignalRequest(int signal_number);

// A step's call in Python, for a target that runs it as it is.
struct CallSource {
  std::string ttnn;
  std::string ttnn_definitions;  // Of the functions that it uses.
  // A description that came with a case chose the names in it, so they must be checked.
  bool is_from_saved_case = false;
  std::string torch;
};

// To a worker. An upload without `values` is of zeros.
Message BeginRequest(const CaseOptions& options);
Message UploadRequest(Handle handle, const Input& tensor, const PackedTensor* values);
Message CallRequest(Handle handle, Step step, std::span<const std::optional<Handle>> inputs,
                    const CallSource& source = {});
Message DownloadRequest(Handle handle);
Message TakeKernelsRequest(std::span<const std::string> kept);

// The first message of a worker.
struct Greeting {
  TargetInfo info;  // Without the name.
  std::vector<std::string> unsupported_markers;
  std::vector<std::string> hang_markers;
  std::vector<std::string> crash_markers;
  bool calls_torch = false;
  bool describes_ops = false;  // Its file does, or one that it imports.
};

// The first line of `text` becomes the message, and the rest the detail.
Problem ProblemFromText(Problem::Kind kind, const std::string& text);

// If the message says that a process has ended: its exit status, or minus the signal's number.
std::optional<int> ReadExitStatus(const Message& message);

Problem ReadProblem(const Field& field);

template <typename T, typename Read>
Answer<T> ReadReply(const Message& message, std::string_view subject, Read read) {
  absl::StatusOr<Answer<T>> answer = ReadJson(message.json, [&](const Field& root) -> Answer<T> {
    if (root["problem"].present()) return ReadProblem(root["problem"]);
    return read(root);
  });
  if (answer.ok()) return *std::move(answer);
  return Problem{Problem::Kind::kNotATensor,
                 Cat(subject, " is not valid: ", MessageOf(answer.status()))};
}

// Each gives the problem that the message reports, and kNotATensor if it is malformed.
std::optional<Problem> ReadSupervisorGreeting(const Message& message);
Answer<Greeting> ReadGreeting(const Message& message);
// The reply to `begin`, and the greeting after a restart.
std::optional<Problem> ReadEmptyReply(const Message& message);
Answer<std::vector<Description>> ReadTensorReply(const Message& message, size_t count = 1);
Answer<PackedTensor> ReadDownloadReply(const Message& message, const Description& description);
Answer<std::vector<std::string>> ReadKernelsReply(const Message& message);

}  // namespace tilefuzz
