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
Message StartRequest();
Message ResetRequest(const std::string& command);
Message SignalRequest(int signal_number);

// To a worker. An upload without `values` is of zeros.
Message BeginRequest(const CaseOptions& options);
Message UploadRequest(Handle handle, const Input& tensor, const HostTensor* values);
Message CallRequest(Handle handle, const Step& step, std::span<const std::optional<Handle>> inputs,
                    const std::string& ttnn_call = "");
Message DownloadRequest(Handle handle);

// The first message of a worker.
struct Greeting {
  TargetInfo info;  // Without the name.
  std::vector<std::string> unsupported_markers;
  std::vector<std::string> hang_markers;
  std::vector<std::string> crash_markers;
  bool calls_ttnn = false;  // Each step must come with its TTNN call as Python source.
};

// The first line of `text` becomes the message, and the rest the detail.
Problem ProblemFromText(Problem::Kind kind, const std::string& text);

// If the message says that a process has ended: its exit status, or minus the signal's number.
std::optional<int> ReadExitStatus(const Message& message);

// Each gives the problem that the message reports, and kNotATensor if it is malformed.
std::optional<Problem> ReadSupervisorGreeting(const Message& message);
Answer<Greeting> ReadGreeting(const Message& message);
std::optional<Problem> ReadBeginReply(const Message& message);
Answer<Description> ReadTensorReply(const Message& message);
Answer<HostTensor> ReadDownloadReply(const Message& message, const Description& description);

}  // namespace tilefuzz
