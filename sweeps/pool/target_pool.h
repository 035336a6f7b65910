// Instances of one target, each used by one thread at a time.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "features/domain.h"
#include "targets/target.h"

namespace tilefuzz {

class TargetPool {
 public:
  // Starts `jobs` instances, or as many as the target allows.
  static absl::StatusOr<std::unique_ptr<TargetPool>> Start(const TargetFactory& factory, int jobs);

  const TargetInfo& info() const { return targets_[0]->info(); }
  const Domain& domain() const { return domain_; }
  // For work that needs only one.
  Target& first() { return *targets_[0]; }
  int size() const { return static_cast<int>(targets_.size()); }
  // Those that were asked for, beyond what the target allows.
  int spare_jobs() const { return spare_jobs_; }

  // The last stage of a task. It says whether to go on taking tasks.
  using Finish = std::function<bool()>;
  // Runs on a free instance, whose number is `slot`.
  using Task = std::function<Finish(Target& target, int slot)>;

  // Takes tasks from `next` until it gives a null one, runs them in parallel, and finishes them one
  // at a time in the order in which they were taken. Only a bounded number is under way.
  void RunInOrder(const std::function<Task()>& next);

  // The same for a list: `work(item, target)` runs in parallel, and `keep(item, result)` in order.
  // No further item is begun once `stop` says so, or `keep` has given an error.
  absl::Status ForEach(auto&& items, const std::function<bool()>& stop, const auto& work,
                       const auto& keep) {
    absl::Status status;
    RunInOrder([&, next = items.begin()]() mutable -> Task {
      if (next == items.end() || stop()) return nullptr;
      return [&, item = next++](Target& target, int /*slot*/) -> Finish {
        return [&, item, result = work(*item, target)]() mutable {
          status.Update(keep(*item, std::move(result)));
          return status.ok();
        };
      };
    });
    return status;
  }

 private:
  std::vector<std::unique_ptr<Target>> targets_;
  Domain domain_;
  int spare_jobs_ = 0;
};

}  // namespace tilefuzz
