// A card runs one case at a time, and would idle while that case's kernels compile. So the jobs
// that it cannot use compile those of the next cases.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "sweeps/suite/started_suite.h"

namespace tilefuzz {

// It only fills the target's cache, and changes no result.
class CompileAhead {
 public:
  // For the cases from `first` to below `end`, in steps of `stride`.
  CompileAhead(const StartedSuite& suite, int64_t first, int stride, int64_t end);
  CompileAhead(const CompileAhead&) = delete;
  CompileAhead& operator=(const CompileAhead&) = delete;
  ~CompileAhead();

  // Call before checking a case. Waits if its kernels are being compiled. If they are not yet,
  // that is left to the target.
  void Await(int64_t index);

 private:
  void CompileCases();

  const StartedSuite& suite_;
  const int stride_;
  const int compilers_;

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  int64_t end_;
  int64_t awaited_;
  int64_t next_;
  std::set<int64_t> under_way_;

  std::vector<std::jthread> threads_;  // Last, since they use the other members.
};

}  // namespace tilefuzz
