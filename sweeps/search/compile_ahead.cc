#include "sweeps/search/compile_ahead.h"

#include <algorithm>

#include "generators/edits/build_edits.h"

namespace tilefuzz {
namespace {

// So many that a case with many kernels holds up no other compiler.
constexpr int kCasesAheadPerCompiler = 4;

int CompilersFor(const TargetPool& pool) {
  // Each keeps a few cores busy for part of the time, and takes about half a gigabyte.
  constexpr int kMostCompilers = 16;
  if (!pool.info().compiles_kernels || pool.spare_jobs() == 0) return 0;
  return std::clamp((pool.spare_jobs() + 1) / 2, 2, kMostCompilers);
}

}  // namespace

CompileAhead::CompileAhead(const StartedSuite& suite, int64_t first, int stride, int64_t end)
    : suite_(suite),
      stride_(stride),
      compilers_(CompilersFor(*suite.pool)),
      end_(end),
      awaited_(first),
      next_(first + stride) {
  for (int64_t index = next_; index < end && std::ssize(threads_) < compilers_; index += stride)
    threads_.emplace_back([this] { CompileCases(); });
}

CompileAhead::~CompileAhead() {
  const std::lock_guard lock(mutex_);
  end_ = 0;
  changed_.notify_all();
}

void CompileAhead::Await(int64_t index) {
  if (compilers_ == 0) return;
  std::unique_lock lock(mutex_);
  awaited_ = index;
  next_ = std::max(next_, index + stride_);
  changed_.notify_all();
  changed_.wait(lock, [&] { return !under_way_.contains(index); });
}

void CompileAhead::CompileCases() {
  const std::unique_ptr<Target> compiler =
      suite_.pool->first().StartCompiler(suite_.cases->drawing().chip);
  const int64_t reach = int64_t{stride_} * kCasesAheadPerCompiler * compilers_;
  std::unique_lock lock(mutex_);
  for (bool is_alive = compiler != nullptr; is_alive;) {
    changed_.wait(lock, [&] { return next_ >= end_ || next_ <= awaited_ + reach; });
    if (next_ >= end_) return;
    const int64_t index = std::exchange(next_, next_ + stride_);
    under_way_.insert(index);
    lock.unlock();
    if (const absl::StatusOr<Case> c = suite_.cases->At(index); c.ok())
      is_alive = !Check(WithoutValues(*c), *compiler, suite_.SearchOptionsFor(*c)).target_lost;
    lock.lock();
    under_way_.erase(index);
    changed_.notify_all();
  }
}

}  // namespace tilefuzz
