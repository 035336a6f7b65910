// Marks a hot loop's function to be compiled for AVX2 as well; the loader picks the version that
// the processor can run. Neither fuses or reorders float operations, so their results are equal.
#pragma once

#if defined(__x86_64__) && !defined(__clang__)
#define TILEFUZZ_VECTORIZED [[gnu::target_clones("avx2", "default")]]
#else
#define TILEFUZZ_VECTORIZED
#endif
