#include "targets/worker/shipped_references.h"

#include <mutex>

#include "ops/shipped/shipped_ops.h"
#include "targets/worker/reference_pool.h"

namespace tilefuzz {
namespace {

class LazyPool {
 public:
  void Configure(std::function<OpFileOptions()> options) {
    const std::lock_guard lock(mutex_);
    options_ = std::move(options);
  }

  ReferencePool& Get() {
    const std::lock_guard lock(mutex_);
    if (!pool_) pool_.emplace(options_());
    return *pool_;
  }

 private:
  std::mutex mutex_;
  std::function<OpFileOptions()> options_ = [] {
    return OpFileOptions{.python = "python3", .timeout = std::chrono::minutes(1)};
  };
  std::optional<ReferencePool> pool_;
};

// The processes end with the program.
LazyPool& ThePool() {
  static LazyPool pool;
  return pool;
}

}  // namespace

absl::Status LoadShippedOps() {
  static const absl::Status loaded = AddShippedOps([](const std::string& op) {
    return [op](const Call& call, auto inputs, described::Floats floats) {
      return ThePool().Get().Evaluate(op, call, inputs, floats);
    };
  });
  return loaded;
}

void SetPythonOfShippedOps(std::function<OpFileOptions()> options) {
  ThePool().Configure(std::move(options));
}

}  // namespace tilefuzz
