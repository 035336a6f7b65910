// Replaces the driver's socket to a simulator process with calls to a `Chip` in this process.
#include <atomic>
#include <mutex>

#include "chip.h"
#include "linkage.h"

namespace tilefuzz::rig {
namespace {

constexpr uint32_t kHoldResetOption = 0x800;
constexpr std::byte kRunSignal{0x80};

struct Attachment {
  std::mutex mutex;
  std::unique_ptr<Chip> chip;
  std::set<Core> started;
};

// Made on first use, so that each forked worker gets its own chip. Never destroyed: TTNN still
// writes to the chip from its own static destructors.
Attachment& Attached() {
  static auto* const attachment = [] {
    const char* ttsim = std::getenv("TILEFUZZ_RIG_TTSIM");
    return new Attachment{{}, ttsim == nullptr ? MakeDryChip() : MakeSimulatedChip(ttsim), {}};
  }();
  return *attachment;
}

std::atomic<bool> skip_programs = false;

}  // namespace

// For the adapter: a shapes-only case may be far too large to simulate.
extern "C" void TilefuzzRigSkipPrograms(bool skip) { skip_programs = skip; }

void StartDevice(void* /*device*/) asm("_ZN19tt_SimulationDevice12start_deviceEv");
void StartDevice(void* /*device*/) {}

void CloseDevice(void* /*device*/) asm("_ZN19tt_SimulationDevice12close_deviceEv");
void CloseDevice(void* /*device*/) {}

void WriteToDevice(
    void* /*device*/, Core core, const std::byte* source, uint64_t address,
    uint32_t size) asm("_ZN19tt_SimulationDevice15write_to_deviceEN2tt3umd7xy_pairEPKvmj");
void WriteToDevice(void* /*device*/, Core core, const std::byte* source, uint64_t address,
                   uint32_t size) {
  Attachment& attached = Attached();
  const std::lock_guard lock(attached.mutex);
  if (core.IsWorker() && address <= kSignalAddress && kSignalAddress < address + size) {
    const std::byte signal = source[kSignalAddress - address];
    if (signal == kRunSignal && skip_programs) return;
    if (signal != std::byte{0}) attached.started.insert(core);
  }
  attached.chip->Write(core, address, {source, size});
}

void ReadFromDevice(
    void* /*device*/, Core core, std::byte* target, uint64_t address,
    uint32_t size) asm("_ZN19tt_SimulationDevice16read_from_deviceEN2tt3umd7xy_pairEPvmj");
void ReadFromDevice(void* /*device*/, Core core, std::byte* target, uint64_t address,
                    uint32_t size) {
  Attachment& attached = Attached();
  const std::lock_guard lock(attached.mutex);
  attached.chip->Read(core, address, {target, size});
}

void ResetCore(void* /*device*/, Core core, const uint32_t& options) asm(
    "_ZN19tt_SimulationDevice22send_tensix_risc_resetEN2tt3umd7xy_pairERK22TensixSoftResetOptions");
void ResetCore(void* /*device*/, Core core, const uint32_t& options) {
  if (!core.IsWorker()) return;
  Attachment& attached = Attached();
  const std::lock_guard lock(attached.mutex);
  attached.chip->SetReset(core, (options & kHoldResetOption) != 0);
}

// Metal also resets every core by itself.
void ResetAllCores(void* /*device*/, const uint32_t& /*options*/) asm(
    "_ZN19tt_SimulationDevice22send_tensix_risc_resetERK22TensixSoftResetOptions");
void ResetAllCores(void* /*device*/, const uint32_t& /*options*/) {}

// The original sleeps 100 ms between polls. Slow dispatch runs one program at a time, so the cores
// to wait for are those that were signalled.
void WaitUntilCoresDone(int /*device_id*/, int /*state*/, void* /*cores*/, int /*timeout_ms*/) asm(
    "_ZN2tt4llrt9internal_21wait_until_cores_doneEiiRSt13unordered_setINS_3umd7xy_pairESt4hashIS4_"
    "ESt8equal_toIS4_ESaIS4_EEi");
void WaitUntilCoresDone(int /*device_id*/, int /*state*/, void* /*cores*/, int /*timeout_ms*/) {
  Attachment& attached = Attached();
  const std::lock_guard lock(attached.mutex);
  attached.chip->Finish(attached.started);
  attached.started.clear();
}

}  // namespace tilefuzz::rig
