// A library that TTNN loads in place of ttsim. It passes every call on to the real one, and ends
// the process when the simulated chip hangs: on a simulator, TTNN itself would wait for ever.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <optional>

#include "targets/ttnn/watchdog/request_timer.h"
#include "targets/ttnn/watchdog/standstill.h"

namespace tilefuzz {
namespace {

// A standstill check copies the whole chip, so the interval doubles after each one.
constexpr uint64_t kClocksToFirstCheck = 100'000;
// A chip also stands still when it has finished. The host finds that out in far less than this.
constexpr uint64_t kClocksToNoticeTheEnd = 20'000;
// The host reaches a core's memory through windows of at least this size, aimed at each in turn.
constexpr uint64_t kWindowBytes = 1 << 20;
constexpr uint64_t kNoLimit = std::numeric_limits<uint64_t>::max();

void* Ttsim() {
  static void* const library = dlopen(std::getenv("TILEFUZZ_WATCHED_TTSIM"), RTLD_NOW);
  if (library == nullptr) GiveUp(dlerror());
  return library;
}

template <typename Function>
Function* InTtsim(const char* name) {
  void* const function = dlsym(Ttsim(), name);
  if (function == nullptr) GiveUp(dlerror());
  return reinterpret_cast<Function*>(function);
}

void AdvanceTtsim(uint32_t clocks) {
  static auto* const advance = InTtsim<void(uint32_t)>("libttsim_clock");
  advance(clocks);
}

RequestTimer& Timer() {
  static auto* const timer = new RequestTimer;
  return *timer;
}

// Tracks one wait of the host for the chip, which lasts while the host polls the same few
// addresses.
class Wait {
 public:
  void NoteIdleChip() { standstill_.emplace(GlobalsOf(Ttsim()), AdvanceTtsim); }

  void NoteAccess(uint64_t address) {
    const uint64_t offset = address % kWindowBytes;
    if (std::ranges::count(recent_offsets_, offset) > 0) return;
    std::ranges::rotate(recent_offsets_, recent_offsets_.begin() + 1);
    recent_offsets_.back() = offset;
    End();
  }

  void End() {
    clocks_ = 0;
    next_check_ = kClocksToFirstCheck;
    stood_still_ = false;
  }

  void Advance(uint32_t clocks) {
    AdvanceTtsim(clocks);
    clocks_ += clocks;
    if (clocks_ > most_clocks_) GiveUp("the device hangs: a kernel runs on without end");
    if (clocks_ < next_check_) return;
    if (stood_still_) GiveUp("the device hangs: every core waits");
    stood_still_ = standstill_ && standstill_->StandsStill();
    next_check_ = clocks_ + (stood_still_ ? kClocksToNoticeTheEnd : clocks_);
  }

  void Limit(uint64_t most_clocks) { most_clocks_ = most_clocks; }

 private:
  std::optional<StandstillTest> standstill_;
  std::array<uint64_t, 4> recent_offsets_ = {};
  uint64_t clocks_ = 0;
  uint64_t next_check_ = kClocksToFirstCheck;
  uint64_t most_clocks_ = kNoLimit;
  bool stood_still_ = false;
};

Wait wait;

}  // namespace
}  // namespace tilefuzz

// NOLINTBEGIN(readability-identifier-naming): ttsim's API has these names.
#pragma GCC visibility push(default)
extern "C" {

using tilefuzz::InTtsim;

// These three are for the worker. It calls the first once the device is open.
void tilefuzz_note_idle_chip() { tilefuzz::wait.NoteIdleChip(); }

// No program of the request may run for more than `most_clocks`.
void tilefuzz_begin_request(uint64_t most_clocks) {
  tilefuzz::wait.End();
  tilefuzz::wait.Limit(most_clocks);
  tilefuzz::Timer().Begin();
}

void tilefuzz_end_request() {
  tilefuzz::wait.Limit(tilefuzz::kNoLimit);
  tilefuzz::Timer().End();
}

void libttsim_clock(uint32_t clocks) {
  tilefuzz::Timer().NoteSimulation();
  tilefuzz::wait.Advance(clocks);
}

void libttsim_pci_mem_rd_bytes(uint64_t address, void* bytes, uint32_t size) {
  static auto* const read = InTtsim<decltype(libttsim_pci_mem_rd_bytes)>(__func__);
  tilefuzz::wait.NoteAccess(address);
  read(address, bytes, size);
}

void libttsim_pci_mem_wr_bytes(uint64_t address, const void* bytes, uint32_t size) {
  static auto* const write = InTtsim<decltype(libttsim_pci_mem_wr_bytes)>(__func__);
  tilefuzz::Timer().NoteSimulation();
  tilefuzz::wait.NoteAccess(address);
  write(address, bytes, size);
}

void libttsim_init() { InTtsim<void()>(__func__)(); }

void libttsim_exit() { InTtsim<void()>(__func__)(); }

void libttsim_set_pci_dma_mem_callbacks(void (*read)(uint64_t, void*, uint32_t),
                                        void (*write)(uint64_t, const void*, uint32_t)) {
  InTtsim<decltype(libttsim_set_pci_dma_mem_callbacks)>(__func__)(read, write);
}

uint32_t libttsim_pci_config_rd32(uint32_t device, uint32_t offset) {
  return InTtsim<decltype(libttsim_pci_config_rd32)>(__func__)(device, offset);
}

void libttsim_pci_config_wr32(uint32_t device, uint32_t offset, uint32_t value) {
  InTtsim<decltype(libttsim_pci_config_wr32)>(__func__)(device, offset, value);
}

// TTNN looks these two up, though it does not call them on Wormhole or Blackhole.
void libttsim_tile_rd_bytes(uint32_t x, uint32_t y, uint64_t address, void* bytes, uint32_t size) {
  InTtsim<decltype(libttsim_tile_rd_bytes)>(__func__)(x, y, address, bytes, size);
}

void libttsim_tile_wr_bytes(uint32_t x, uint32_t y, uint64_t address, const void* bytes,
                            uint32_t size) {
  InTtsim<decltype(libttsim_tile_wr_bytes)>(__func__)(x, y, address, bytes, size);
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
