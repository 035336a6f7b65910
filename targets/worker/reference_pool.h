// The Python processes that run the references of one op file: one for each thread that needs one
// at the same time.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "ops/described/op.h"
#include "targets/worker/op_file.h"
#include "targets/worker/supervisor.h"

namespace tilefuzz {

class ReferencePool {
 public:
  explicit ReferencePool(OpFileOptions options) : options_(std::move(options)) {}

  // Starts the first, and returns its greeting, which has the file's descriptions.
  absl::StatusOr<Message> Start();

  // See PythonCode::evaluate.
  absl::StatusOr<std::vector<described::OutputValues>> Evaluate(
      const std::string& op, const Call& call, std::span<const described::InputValues> inputs,
      described::Floats floats);

 private:
  absl::StatusOr<Message> StartWorker(std::unique_ptr<Supervisor>& process) const;
  std::unique_ptr<Supervisor> TakeIdle();
  void PutBack(std::unique_ptr<Supervisor> process);

  OpFileOptions options_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Supervisor>> idle_;
};

// Each set of outputs in the reply, or the problem that it reports.
Answer<std::vector<described::OutputValues>> ReadReferenceReply(const Message& message,
                                                                size_t variants);

}  // namespace tilefuzz
