#include "sweeps/runner.h"

#include <algorithm>
#include <functional>

#include "generators/simpler.h"

namespace tilefuzz {
namespace {

using Clock = std::chrono::steady_clock;

// Handing out the model's cases one by one would cost as much as checking them.
constexpr int64_t kModelCasesPerTask = 16;
constexpr int64_t kSlowTargetRerunsOneIn = 8;
constexpr size_t kRememberedCases = 64;

}  // namespace

absl::StatusOr<Generator> GeneratorFor(GeneratorSettings settings, const TargetPool& pool) {
  const TargetInfo& target = pool.info();
  for (const std::string& op : settings.ops) {
    if (FindOp(op) != nullptr && std::ranges::find(target.ops, op) == target.ops.end()) {
      return Invalid(target.name, " has no op named ", op, "; it has ", Join(target.ops));
    }
  }
  if (settings.ops.empty()) settings.ops = target.ops;
  settings.domain = pool.domain();
  settings.special_values = target.precision.special_values;
  settings.invalid_placements = target.validates_placement;
  // Any other target would really compute on them.
  settings.huge_shapes = target.is_model || !target.computes_values;
  return Generator::Make(std::move(settings));
}

Runner::Runner(const Generator& generator, TargetPool& pool, PropertySet properties,
               RunListener listener)
    : generator_(generator),
      pool_(pool),
      options_{
          .chip = &generator.settings().chip, .domain = pool.domain(), .properties = properties},
      listener_(std::move(listener)),
      recent_(pool.size()) {}

absl::StatusOr<CaseResult> Runner::RunCase(uint64_t seed, int64_t index, Target& target, int slot) {
  CaseResult result = {index};
  ASSIGN_OR_RETURN(result.c, generator_.Generate(seed, index));
  CheckOptions options = options_;
  options.try_from_dram = false;
  if (target.info().slow && index % kSlowTargetRerunsOneIn != 0) {
    options.properties.Remove(Property::kPaddingIndependent);
    options.properties.Remove(Property::kCacheIndependent);
  }
  result.verdict = Check(result.c, target, options);
  if (!target.info().isolated) return result;

  std::vector<int64_t>& recent = recent_[slot];
  if (result.verdict.failed()) result.earlier = recent;
  if (recent.size() == kRememberedCases) recent.erase(recent.begin());
  recent.push_back(index);
  const std::optional<Property>& broke = result.verdict.property;
  if (broke == Property::kNoCrash || broke == Property::kTerminates) recent.clear();
  return result;
}

absl::Status Runner::Search(const SearchLimits& limits, RunState& state) {
  const Clock::time_point start = Clock::now();
  const double seconds_before = state.seconds;
  const int64_t per_task = pool_.info().isolated ? 1 : kModelCasesPerTask;
  const uint64_t seed = state.seed;
  int64_t next_index = state.cases;
  absl::Status status;
  bool ended = false;

  const auto fold = [&](absl::StatusOr<CaseResult>& result) {
    status = result.status();
    if (status.ok() && result->verdict.target_lost) {
      status = absl::UnavailableError(result->verdict.FullMessage());
    }
    if (!status.ok()) return false;
    const bool with_values = pool_.info().computes_values && !result->c.shapes_only;
    Finding* finding = state.Fold(*std::move(result), with_values);
    if (finding != nullptr) status = listener_.on_finding(state, *finding);
    return status.ok();
  };
  pool_.RunInOrder([&]() -> TargetPool::Task {
    const int64_t first = next_index;
    next_index = std::min(first + per_task, limits.cases.value_or(first + per_task));
    const bool out_of_time = limits.time && Clock::now() - start >= *limits.time;
    if (next_index <= first || out_of_time || listener_.interrupted()) return nullptr;
    return [&, first, last = next_index](Target& target, int slot) -> TargetPool::Finish {
      std::vector<absl::StatusOr<CaseResult>> results;
      for (int64_t index = first; index < last; ++index) {
        if (!results.emplace_back(RunCase(seed, index, target, slot)).ok()) break;
      }
      return [&, results = std::move(results)]() mutable {
        ended = ended || !std::ranges::all_of(results, fold);
        state.seconds =
            seconds_before + std::chrono::duration<double>(Clock::now() - start).count();
        listener_.on_progress(state);
        return !ended;
      };
    };
  });
  return status;
}

Finding Runner::Refined(Finding finding, uint64_t seed, Target& target, bool shrink) const {
  const TargetInfo& info = target.info();
  finding.confirmation = {info.isolated ? Reproduces::kNotTried : Reproduces::kAlways};
  for (const CaseResult& result : finding.first_cases) {
    if (listener_.interrupted()) break;
    Failure failure = {result.c, result.verdict};
    if (info.isolated) {
      std::vector<Case> earlier;
      earlier.reserve(result.earlier.size());
      for (const int64_t index : result.earlier)
        earlier.push_back(generator_.Generate(seed, index).value());
      Confirmation confirmation = Confirm(failure, std::move(earlier), target, options_);
      if (confirmation.reproduces < finding.confirmation.reproduces) {
        finding.confirmation = std::move(confirmation);
        finding.best = failure;
      }
      if (finding.confirmation.reproduces != Reproduces::kAlways) continue;
    }
    const int budget = shrink ? ShrinkBudget(info, result.verdict) : 0;
    if (budget > 0 || !info.isolated) {
      failure = Shrink(std::move(failure), {target, options_, listener_.interrupted}, budget);
    }
    if (ComplexityOf(failure.c) <= ComplexityOf(finding.best.c)) finding.best = std::move(failure);
    if (info.isolated || !shrink) break;
  }
  return finding;
}

absl::Status Runner::Refine(RunState& state, bool shrink) {
  absl::Status status;
  // One hang can take as long as all other findings together, so it must not keep them waiting.
  std::vector<std::reference_wrapper<Finding>> queue(state.findings.begin(), state.findings.end());
  std::ranges::stable_partition(queue, [](const Finding& finding) {
    return finding.best.verdict.property != Property::kTerminates;
  });
  size_t next = 0;
  pool_.RunInOrder([&]() -> TargetPool::Task {
    if (next == queue.size() || listener_.interrupted()) return nullptr;
    return [&, &finding = queue[next++].get()](Target& target, int /*slot*/) -> TargetPool::Finish {
      return [&, refined = Refined(finding, state.seed, target, shrink)] {
        finding = refined;
        status.Update(listener_.on_finding(state, finding));
        return status.ok();
      };
    };
  });
  if (shrink) {
    std::ranges::stable_sort(state.findings, {},
                             [](const Finding& finding) { return ComplexityOf(finding.best.c); });
  }
  return status;
}

}  // namespace tilefuzz
