// The harness for worker replies. An input is either raw socket bytes or one JSON message per line,
// which survives mutation more often. The messages are played back as a target's replies while a
// case is checked, so the checks see anything that a worker can describe.
#include <sys/socket.h>

#include <deque>

#include "absl/strings/str_split.h"
#include "core/case/spec_json.h"
#include "fuzz/harness.h"
#include "ops/spec/read_case.h"
#include "properties/check.h"
#include "targets/worker/messages.h"
#include "targets/worker/reference_pool.h"

namespace tilefuzz::fuzz {
namespace {

constexpr std::string_view kCase = R"({"format": 1,
  "tensors": {"x": {"shape": [2, 33], "data": {"kind": "constant", "value": 0}, "memory":
    {"buffer": "l1", "strategy": "width", "grid": [[0, 0, 1, 0]], "shard_shape": [32, 32]}}},
  "steps": [{"op": "relu", "inputs": ["x"], "output": "y"},
            {"op": "sum", "inputs": ["y"], "args": {"dim": [1]}, "output": "z"}]})";

class ScriptedTarget final : public Target {
 public:
  ScriptedTarget(TargetInfo info, std::deque<Message> replies)
      : info_(std::move(info)), replies_(std::move(replies)) {}

  const TargetInfo& info() const override { return info_; }
  std::optional<Problem> BeginCase(const CaseOptions& /*options*/) override {
    return ReadEmptyReply(NextReply());
  }
  Answer<Handle> Upload(const Input& /*tensor*/, const PackedTensor& /*values*/) override {
    return NextTensor();
  }
  Answer<Handle> Call(const Step& /*step*/,
                      std::span<const std::optional<Handle>> /*inputs*/) override {
    return NextTensor();
  }
  Description Describe(Handle tensor) override { return tensors_.at(static_cast<size_t>(tensor)); }
  Answer<PackedTensor> Download(Handle tensor) override {
    return ReadDownloadReply(NextReply(), Describe(tensor));
  }

 private:
  // The replies repeat, since a case may be run again.
  const Message& NextReply() { return replies_[next_++ % replies_.size()]; }

  Answer<Handle> NextTensor() {
    Answer<std::vector<Description>> made = ReadTensorReply(NextReply());
    if (!made.ok()) return made.problem();
    tensors_.push_back(made->front());
    return static_cast<Handle>(tensors_.size() - 1);
  }

  TargetInfo info_;
  std::deque<Message> replies_;
  size_t next_ = 0;
  std::vector<Description> tensors_;
};

std::deque<Message> ReadFrames(std::string_view bytes) {
  static WorkerLog log = WorkerLog::Open().value();
  SocketPair sockets = SocketPair::Open().value();
  send(sockets.theirs.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  shutdown(sockets.theirs.get(), SHUT_WR);
  Channel channel(std::move(sockets.ours), log);
  std::deque<Message> messages;
  while (true) {
    absl::StatusOr<Message> message = channel.Receive(After(std::chrono::minutes(1)));
    Require(!absl::IsDeadlineExceeded(message.status()), "the end of a stream is noticed");
    if (!message.ok()) return messages;
    messages.push_back(*std::move(message));
  }
}

// A message with a small "shape" gets zeros as its data.
std::deque<Message> ReadLines(std::string_view text) {
  std::deque<Message> messages;
  for (const absl::string_view line : absl::StrSplit(std::string(text), '\n', absl::SkipEmpty())) {
    Message& message = messages.emplace_back(Message{std::string(line)});
    const auto count = [](const Field& root) { return ReadShape(root["shape"]).elements(); };
    const int64_t elements = ReadJson(message.json, count).value_or(0);
    if (elements <= 4096) message.data.resize(elements * sizeof(double));
  }
  return messages;
}

std::string Framed(const std::deque<Message>& messages) {
  std::string bytes;
  for (const Message& message : messages) {
    const std::array<uint64_t, 2> sizes = {message.json.size(), message.data.size()};
    bytes.append(reinterpret_cast<const char*>(sizes.data()), sizeof sizes);
    bytes += message.json + message.data;
  }
  return bytes;
}

}  // namespace

bool FuzzWorker(std::string_view bytes) {
  static const Case c = ParseCase(kCase).value();
  std::deque<Message> messages = ReadFrames(bytes);
  if (messages.empty()) messages = ReadLines(bytes);
  if (messages.size() < 2) return false;
  ReadExitStatus(messages.back());
  ReadSupervisorGreeting(messages.back());
  ReadTensorReply(messages.back(), /*count=*/2);
  ReadReferenceReply(messages.back(), /*variants=*/1);

  Answer<Greeting> greeting = ReadGreeting(messages.front());
  if (!greeting.ok()) return false;
  const absl::StatusOr<Domain> domain = Domain::Parse(greeting->info.domain);
  if (!domain.ok()) return false;
  messages.pop_front();
  ScriptedTarget target(greeting->info, std::move(messages));
  const Verdict verdict = Check(c, target, {.domain = *domain});
  Require(!verdict.failed() || !Signature(verdict).empty(), "a failure has a signature");
  return verdict.outcome == Outcome::kPass || verdict.beyond_target;
}

Seeds WorkerSeeds() {
  Seeds seeds = ReadSeeds({"fuzz/seeds/worker"});
  seeds.push_back(Framed(ReadLines(seeds[0])));
  return seeds;
}

}  // namespace tilefuzz::fuzz
