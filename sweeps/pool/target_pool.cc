#include "sweeps/pool/target_pool.h"

#include <tbb/concurrent_queue.h>
#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>

#include "ops/spec/op_spec.h"
#include "properties/compare/expectation.h"
#include "sweeps/pool/thread_sanitizer.h"

namespace tilefuzz {
namespace {

// Enough that one slow task does not leave the other instances idle.
constexpr int kTasksUnderWayPerJob = 64;

struct UnderWay {
  TargetPool::Task task;
  TargetPool::Finish finish;
};

// Stands for all that the caller did before a pipeline began.
constexpr char kStart = 0;

}  // namespace

absl::StatusOr<std::unique_ptr<TargetPool>> TargetPool::Start(const TargetFactory& factory,
                                                              int jobs) {
  auto pool = std::make_unique<TargetPool>();
  ASSIGN_OR_RETURN(pool->targets_.emplace_back(), factory());
  const TargetInfo& info = pool->info();
  absl::StatusOr<Domain> domain = Domain::Parse(info.domain, info.calls_ttnn && info.has_all_ops);
  if (!domain.ok()) return Within(info.name, domain.status());
  pool->domain_ = *std::move(domain);
  RETURN_IF_ERROR(Within(info.name, CheckOverrides(info.precision)));
  for (const std::string& op : info.ops) {
    if (FindOp(op) == nullptr) return Within(Cat(info.name, ": ops"), Invalid(NoSuchOp(op)));
  }
  if (info.ops.empty() && !info.has_all_ops)
    return Invalid(info.name, ": ops: the target names none");

  if (info.max_workers > 0) pool->spare_jobs_ = std::max(jobs - info.max_workers, 0);
  jobs -= pool->spare_jobs_;
  std::vector<std::future<absl::StatusOr<std::unique_ptr<Target>>>> starting(jobs - 1);
  for (auto& start : starting) {
    start = std::async(info.isolated ? std::launch::async : std::launch::deferred, factory);
  }
  for (auto& start : starting) {
    ASSIGN_OR_RETURN(pool->targets_.emplace_back(), start.get());
  }
  return pool;
}

void TargetPool::RunInOrder(const std::function<Task()>& next) {
  if (size() == 1) {
    for (Task task = next(); task && task(first(), 0)();) task = next();
    return;
  }
  tbb::concurrent_bounded_queue<int> free_slots;
  for (int slot = 0; slot < size(); ++slot) free_slots.push(slot);
  std::atomic<bool> goes_on = true;

  // Tasks finish in order, so an entry is free again by the time that its turn comes round.
  std::vector<UnderWay> under_way(kTasksUnderWayPerJob * size());
  size_t taken = 0;

  const auto take = [&](tbb::flow_control& control) {
    AcquireForSanitizer(&kStart);
    const SanitizerScope one_at_a_time(&taken);
    UnderWay* entry = &under_way[taken++ % under_way.size()];
    const SanitizerScope with_entry(entry);
    entry->task = goes_on ? next() : nullptr;
    if (!entry->task) control.stop();
    return entry;
  };
  const auto run = [&](UnderWay* entry) {
    const SanitizerScope with_entry(entry);
    int slot = 0;
    free_slots.pop(slot);
    entry->finish = std::exchange(entry->task, nullptr)(*targets_[slot], slot);
    free_slots.push(slot);
    return entry;
  };
  const auto finish = [&](UnderWay* entry) {
    const SanitizerScope with_entry(entry);
    const SanitizerScope one_at_a_time(&goes_on);
    if (!std::exchange(*entry, {}).finish()) goes_on = false;
  };
  const tbb::filter<void, void> stages =
      tbb::make_filter<void, UnderWay*>(tbb::filter_mode::serial_in_order, take) &
      tbb::make_filter<UnderWay*, UnderWay*>(tbb::filter_mode::parallel, run) &
      tbb::make_filter<UnderWay*, void>(tbb::filter_mode::serial_in_order, finish);
  ReleaseForSanitizer(&kStart);
  // Workers in other processes may well outnumber the cores.
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, size());
  tbb::task_arena(size()).execute([&] { tbb::parallel_pipeline(under_way.size(), stages); });
  AcquireForSanitizer(&taken);
  for (const UnderWay& entry : under_way) AcquireForSanitizer(&entry);
}

}  // namespace tilefuzz
