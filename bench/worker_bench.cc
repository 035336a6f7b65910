// What running a target in another process costs: for each case, and for each fresh worker.
#include <benchmark/benchmark.h>

#include <array>

#include "targets/worker/worker_target.h"

namespace tilefuzz {
namespace {

// All that a one-step case asks of a target, the round trip of its input included.
bool RunCase(Target& target, const Chip& chip, const PackedTensor& values) {
  if (target.BeginCase({.chip = &chip})) return false;
  Answer<Handle> x = target.Upload({.name = "x", .spec = {values.shape()}}, values);
  if (!x.ok() || !target.Download(*x).ok()) return false;
  Answer<Handle> y =
      target.Call({.op = "relu", .inputs = {"x"}, .output = "y"}, std::array{std::optional(*x)});
  return y.ok() && target.Download(*y).ok();
}

void MeasureCases(benchmark::State& state, bool fresh_worker) {
  const auto target = StartWorkerTarget({TILEFUZZ_BENCH_TARGET, TILEFUZZ_PYTHON});
  if (!target.ok()) return state.SkipWithError(MessageOf(target.status()).c_str());
  const Chip chip = *LoadChip(kDefaultChip);
  const Shape shape = {state.range(0), state.range(0)};
  const PackedTensor values = MakePackedTensor(shape, DType::kBfloat16, ConstantData(1));
  while (state.KeepRunning()) {
    if (fresh_worker) (*target)->Restart();
    if (!RunCase(**target, chip, values)) return state.SkipWithError("the case failed");
  }
}

void OneCase(benchmark::State& state) { MeasureCases(state, false); }
void OneCaseInFreshWorker(benchmark::State& state) { MeasureCases(state, true); }

// The argument is the side of a square tensor.
BENCHMARK(OneCase)->Arg(1)->Arg(32)->Arg(64)->Arg(256)->UseRealTime()->Unit(
    benchmark::kMicrosecond);
BENCHMARK(OneCaseInFreshWorker)->Arg(32)->UseRealTime()->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace tilefuzz
