// Compiles a hot loop for three instruction sets, and runs the widest that the processor has. No
// version fuses or reorders float operations, so all give the same results.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>

namespace tilefuzz {

enum class InstructionSet : uint8_t { kBaseline, kAvx2, kAvx512 };

constexpr std::array<std::string_view, 3> EnumNames(InstructionSet) {
  return {"baseline", "avx2", "avx512"};
}

InstructionSet WidestInstructionSet();

// Starts as the widest. Tests and benchmarks lower it, while no other thread runs.
extern InstructionSet instruction_set;

// A loop that keeps sums in registers takes this as its argument, and sizes its blocks by it.
template <int kBytes>
struct VectorWidth {};

// As many elements as one register holds. Arithmetic goes element by element.
template <typename T, int kBytes>
using Vector [[gnu::vector_size(kBytes)]] = T;

// The copy puts what the loop captured into registers, where no store can alias it.
template <int kBytes, typename Loop>
auto RunAtWidth(const Loop& loop) {
  if constexpr (std::invocable<Loop>) {
    return Loop(loop)();
  } else {
    return Loop(loop)(VectorWidth<kBytes>());
  }
}

#ifdef __x86_64__

template <typename Loop>
[[gnu::target("avx2"), gnu::flatten]] auto WithAvx2(const Loop& loop) {
  return RunAtWidth<32>(loop);
}

template <typename Loop>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl"), gnu::flatten]] auto WithAvx512(
    const Loop& loop) {
  return RunAtWidth<64>(loop);
}

#endif

// Everything that `loop` calls is inlined into it, if its definition is visible.
template <typename Loop>
auto Vectorized(const Loop& loop) {
#ifdef __x86_64__
  if (instruction_set == InstructionSet::kAvx512) return WithAvx512(loop);
  if (instruction_set == InstructionSet::kAvx2) return WithAvx2(loop);
#endif
  return RunAtWidth<16>(loop);
}

// Calls body(i) for each i below `count`.
template <typename Body>
void VectorizedFor(int64_t count, const Body& body) {
  Vectorized([count, &body] {
    const Body local = body;
    for (int64_t i = 0; i < count; ++i) local(i);
  });
}

}  // namespace tilefuzz
