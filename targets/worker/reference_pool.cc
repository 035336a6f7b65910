#include "targets/worker/reference_pool.h"

#include <cstring>
#include <nlohmann/json.hpp>

#include "core/case/spec_json.h"
#include "core/cut_off.h"
#include "targets/worker/messages.h"

namespace tilefuzz {
namespace {

using described::InputValues;
using described::OutputValues;

Message ReferenceRequest(const std::string& op, const Call& call,
                         std::span<const InputValues> variants, described::Floats floats) {
  Json json = {{"op", op},
               {"args", Json::object()},
               {"inputs", Json::array()},
               {"variants", variants.size()},
               {"floats", floats == described::Floats::kFloat32 ? "float32" : "float64"}};
  for (const auto& [name, value] : call.args.map()) {
    if (ConfigKeywordOf(name).empty()) json["args"][name] = ArgToJson(value);
  }
  for (const std::optional<TensorSpec>& input : call.inputs) {
    json["inputs"].push_back(
        input ? Json{{"shape", ToJson(input->shape.dims())}, {"integers", IsInteger(input->dtype)}}
              : Json());
  }
  Message message = {ToJsonLine(json)};
  for (const InputValues& inputs : variants) {
    for (const std::span<const double> values : inputs) {
      if (!values.empty())
        message.data.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    }
  }
  return message;
}

absl::Status StatusOfReference(const std::string& op, const Problem& problem) {
  const auto say = [&](std::string_view what) {
    return Cat("the reference of ", op, " ", what, problem.message,
               problem.detail.empty() ? "" : "\n", problem.detail);
  };
  if (problem.kind == Problem::Kind::kRefused) return absl::AbortedError(say("raises "));
  if (problem.kind == Problem::Kind::kTargetLost) return absl::CancelledError(say("was stopped: "));
  return absl::InternalError(say(problem.kind == Problem::Kind::kHang ? "hangs: " : "fails: "));
}

}  // namespace

Answer<std::vector<OutputValues>> ReadReferenceReply(const Message& message, size_t variants) {
  return ReadReply<std::vector<OutputValues>>(message, "its reply", [&](const Field& root) {
    std::string_view data = message.data;
    std::vector<OutputValues> results;
    for (const Field& shapes : root["shapes"].Items(variants, variants)) {
      OutputValues& outputs = results.emplace_back();
      for (const Field& shape : shapes.Items()) {
        HostTensor& tensor = outputs.emplace_back(HostTensor{ReadShape(shape)});
        const size_t bytes = tensor.shape.elements() * sizeof(double);
        if (bytes > data.size()) shape.Fail("does not fit the data");
        tensor.values.resize(tensor.shape.elements());
        data.remove_prefix(data.copy(reinterpret_cast<char*>(tensor.values.data()), bytes));
      }
    }
    return results;
  });
}

absl::StatusOr<Message> ReferencePool::StartWorker(std::unique_ptr<Supervisor>& process) const {
  const std::chrono::milliseconds limit = TimeToStart(options_.timeout);
  if (process == nullptr || !process->responsive()) {
    ASSIGN_OR_RETURN(process, Supervisor::Start(options_.python,
                                                {"references", "file=" + options_.path}, limit));
  }
  Answer<Message> greeting = process->StartWorker(limit);
  if (!greeting.ok()) return NotStarted(greeting.problem());
  return *std::move(greeting);
}

absl::StatusOr<Message> ReferencePool::Start() {
  std::unique_ptr<Supervisor> process;
  ASSIGN_OR_RETURN(Message greeting, StartWorker(process));
  PutBack(std::move(process));
  return greeting;
}

std::unique_ptr<Supervisor> ReferencePool::TakeIdle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Supervisor> process = std::move(idle_.back());
  idle_.pop_back();
  return process;
}

void ReferencePool::PutBack(std::unique_ptr<Supervisor> process) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(process));
}

absl::StatusOr<std::vector<OutputValues>> ReferencePool::Evaluate(
    const std::string& op, const Call& call, std::span<const InputValues> inputs,
    described::Floats floats) {
  std::unique_ptr<Supervisor> process = TakeIdle();
  if (process == nullptr || !process->has_worker()) {
    if (const absl::Status started = StartWorker(process).status(); !started.ok()) {
      return StatusOfReference(op, {IsCutOff() ? Problem::Kind::kTargetLost : Problem::Kind::kCrash,
                                    MessageOf(started)});
    }
  }
  process->log().Clear();
  Answer<Message> reply =
      process->Ask(ReferenceRequest(op, call, inputs, floats), options_.timeout);
  PutBack(std::move(process));
  if (!reply.ok()) return StatusOfReference(op, reply.problem());
  Answer<std::vector<OutputValues>> results = ReadReferenceReply(*reply, inputs.size());
  if (!results.ok()) return StatusOfReference(op, results.problem());
  return *std::move(results);
}

}  // namespace tilefuzz
