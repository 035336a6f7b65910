#include "sweeps/target_pool.h"

#include <tbb/concurrent_queue.h>
#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "ops/op_spec.h"

namespace tilefuzz {
namespace {

// Enough that one slow task does not leave the other instances idle.
constexpr int kTasksUnderWayPerJob = 16;

}  // namespace

absl::StatusOr<std::unique_ptr<TargetPool>> TargetPool::Start(const TargetFactory& factory,
                                                              int jobs) {
  auto pool = std::make_unique<TargetPool>();
  ASSIGN_OR_RETURN(pool->targets_.emplace_back(), factory());
  const TargetInfo& info = pool->info();
  absl::StatusOr<Domain> domain = Domain::Parse(info.domain);
  if (!domain.ok()) return Within(info.name, domain.status());
  pool->domain_ = *std::move(domain);
  for (const std::string& op : info.ops) {
    if (FindOp(op) == nullptr)
      return Within(Cat(info.name, ": ops"), Invalid(NotOneOf(op, OpNames())));
  }
  if (info.ops.empty()) return Invalid(info.name, ": ops: the target names none");

  if (info.max_workers > 0) jobs = std::min(jobs, info.max_workers);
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

  const auto take = [&](tbb::flow_control& control) {
    Task task = goes_on ? next() : nullptr;
    if (!task) control.stop();
    return task;
  };
  const auto run = [&](const Task& task) {
    int slot = 0;
    free_slots.pop(slot);
    Finish finish = task(*targets_[slot], slot);
    free_slots.push(slot);
    return finish;
  };
  const auto finish = [&](const Finish& last_stage) {
    if (!last_stage()) goes_on = false;
  };
  // Workers in other processes may well outnumber the cores.
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, size());
  tbb::task_arena(size()).execute([&] {
    tbb::parallel_pipeline(
        kTasksUnderWayPerJob * size(),
        tbb::make_filter<void, Task>(tbb::filter_mode::serial_in_order, take) &
            tbb::make_filter<Task, Finish>(tbb::filter_mode::parallel, run) &
            tbb::make_filter<Finish, void>(tbb::filter_mode::serial_in_order, finish));
  });
}

}  // namespace tilefuzz
