#include "cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

namespace {

constexpr size_t kHugePageBytes = 2 << 20;

// Faulting in a large tensor 4 KiB at a time costs more than filling it. This is only a hint.
void AskForHugePages(void* memory, size_t bytes) {
  if (std::align(kHugePageBytes, kHugePageBytes, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
}

}  // namespace

namespace tilefuzz::cli {

void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  // Once freed, this is the room that the heap grows into, and the hint stays with it.
  constexpr size_t kRoomBytes = 30 << 20;
  void* const room = std::malloc(kRoomBytes);
  AskForHugePages(room, kRoomBytes);
  std::free(room);
}

}  // namespace tilefuzz::cli

// The sanitizers bring their own operators.
#ifndef TILEFUZZ_SANITIZED

namespace {

// A case makes hundreds of small allocations, up to a kernel's frame with a tile or two in it. Each
// thread keeps a bounded number of freed blocks of each size.
constexpr size_t kSizeStep = 32;
constexpr size_t kSizes = 320;
constexpr size_t kKeptBytesOfEachSize = 16 << 10;

struct FreeList {
  void* first;  // A free block starts with the address of the next.
  size_t bytes;
};

thread_local std::array<FreeList, kSizes> free_lists;

constexpr size_t StepsIn(size_t bytes) { return bytes / kSizeStep + 1; }

void* Allocate(size_t bytes) {
  void* const memory = std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  if (bytes >= kHugePageBytes) AskForHugePages(memory, bytes);
  return memory;
}

}  // namespace

void* operator new(size_t bytes) {
  const size_t steps = StepsIn(bytes);
  if (steps >= kSizes) return Allocate(bytes);
  FreeList& list = free_lists[steps];
  if (list.first == nullptr) return Allocate(steps * kSizeStep);
  list.bytes -= steps * kSizeStep;
  return std::exchange(list.first, *static_cast<void**>(list.first));
}

void operator delete(void* memory, size_t bytes) noexcept {
  const size_t steps = StepsIn(bytes);
  if (memory == nullptr || steps >= kSizes || free_lists[steps].bytes >= kKeptBytesOfEachSize) {
    return std::free(memory);
  }
  FreeList& list = free_lists[steps];
  list.bytes += steps * kSizeStep;
  *static_cast<void**>(memory) = std::exchange(list.first, memory);
}

void operator delete(void* memory) noexcept {
  if (memory != nullptr) operator delete(memory, malloc_usable_size(memory) - kSizeStep);
}

#endif
