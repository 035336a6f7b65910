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
  std::function<OpFileOptions()> options_;
  std::optional<ReferencePool> pool_;
};

// The processes end with the program.
LazyPool& ThePool() {
  static LazyPool pool;
  return pool;
}

}  // namespace

void SetPythonOfShippedOps(std::function<OpFileOptions()> options) {
  ThePool().Configure(std::move(options));
  SetPythonReferences(
      [](const std::string& op, const Call& call, std::span<const described::InputValues> inputs,
         described::Floats floats) { return ThePool().Get().Evaluate(op, call, inputs, floats); });
}

}  // namespace tilefuzz
