// The harnesses under libFuzzer, which leaves flags that start with two dashes to us.
//   fuzzer --write-seeds=DIR          writes DIR/<harness>/seed-<n>
//   fuzzer --harness=NAME FLAGS DIR   fuzzes; with a file in place of DIR, runs that one input
#include <cstdlib>
#include <iostream>

#include "core/file.h"
#include "fuzz/harness.h"
#include "fuzz/mutate.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

namespace tilefuzz::fuzz {
namespace {

const Harness* chosen = nullptr;

void WriteSeeds(const std::filesystem::path& folder) {
  for (const Harness& harness : AllHarnesses()) {
    int count = 0;
    for (const std::string& seed : harness.seeds()) {
      Require(WriteFile(folder / harness.name / Cat("seed-", ++count), seed), "a seed is written");
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  constexpr std::string_view kWriteSeeds = "--write-seeds=";
  const std::string_view flag = *argc > 1 ? (*argv)[1] : "";
  if (flag.starts_with(kWriteSeeds)) {
    WriteSeeds(flag.substr(kWriteSeeds.size()));
    std::exit(0);
  }
  std::vector<std::string_view> names;
  for (const Harness& harness : AllHarnesses()) {
    if (flag == Cat("--harness=", harness.name)) chosen = &harness;
    names.push_back(harness.name);
  }
  if (chosen != nullptr) return 0;
  std::cerr << "The first flag must be --harness= one of " << Join(names) << "\n";
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  chosen->fuzz({data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const char* data, size_t size, const char* donor,
                                            size_t donor_size, char* out, size_t max_size,
                                            unsigned seed) {
  Draw draw(seed, 0, 0);
  return Mutate({data, size}, {donor, donor_size}, draw).copy(out, max_size);
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  if (seed % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);
  return LLVMFuzzerCustomCrossOver(data, size, data, size, data, max_size, seed);
}

}  // namespace tilefuzz::fuzz
