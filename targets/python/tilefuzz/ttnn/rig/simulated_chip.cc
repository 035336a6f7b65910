// A chip that runs kernels on ttsim, driven through its PCIe interface.
#include <algorithm>
#include <array>
#include <vector>

#include "chip.h"
#include "linkage.h"

namespace tilefuzz::rig {
namespace {

constexpr uint32_t kWormholePciId = 0x401E1E52;

// The first MiB of BAR 0 is a window that a register aims at any MiB of any core.
constexpr uint64_t kWindowBytes = uint64_t{1} << 20;
constexpr uint64_t kWindowRegister = 0x1FC00000;

constexpr uint64_t kResetRegister = 0xFFB121B0;
constexpr uint32_t kHoldAllProcessors = 0x47800;
constexpr uint32_t kReleaseFirstProcessor = 0x47000;

// Responses received and writes sent, on each of the two NoCs.
constexpr std::array<uint64_t, 6> kNocCounters = {0xFFB20208, 0xFFB20228, 0xFFB2022C,
                                                  0xFFB30208, 0xFFB30228, 0xFFB3022C};
// Pages popped from circular buffer 0; pages pushed are in the next word.
constexpr uint64_t kFirstPageCounter = 0xFFB4800C;
constexpr uint64_t kPageCounterStride = 0x1000;
constexpr int kCircularBuffers = 32;

constexpr uint64_t kRuntimeArgumentsAddress = 0x67D0;

constexpr uint32_t kClocksPerPoll = 200;
constexpr uint32_t kClocksPerProgressCheck = 50'000;
// A kernel may loop over its own L1 for this long without moving a page or using the NoC.
constexpr uint32_t kStalledClocksOfAHang = 2'000'000;

class SimulatedChip final : public Chip {
 public:
  explicit SimulatedChip(void* library)
      : read_(Lookup<void(uint64_t, void*, uint32_t)>(library, "libttsim_pci_mem_rd_bytes")),
        write_(Lookup<void(uint64_t, const void*, uint32_t)>(library, "libttsim_pci_mem_wr_bytes")),
        clock_(Lookup<void(uint32_t)>(library, "libttsim_clock")) {
    Lookup<void()>(library, "libttsim_init")();
    auto* config = Lookup<uint32_t(uint32_t, uint32_t)>(library, "libttsim_pci_config_rd32");
    if (config(0, 0) != kWormholePciId) StopRig("the ttsim library is not the one for Wormhole");
    bar_ = uint64_t{config(0, 0x14)} << 32 | (config(0, 0x10) & ~0xFU);
  }

  void Write(Core core, uint64_t address, std::span<const std::byte> bytes) override {
    Transfer(write_, core, address, bytes);
  }

  void Read(Core core, uint64_t address, std::span<std::byte> bytes) override {
    Transfer(read_, core, address, bytes);
  }

  void SetReset(Core worker, bool held) override {
    const uint32_t value = held ? kHoldAllProcessors : kReleaseFirstProcessor;
    Write(worker, kResetRegister, std::as_bytes(std::span(&value, 1)));
  }

  void Finish(const std::set<Core>& workers) override {
    std::set<Core> running = workers;
    std::vector<uint32_t> last_counters;
    uint64_t last_progress = 0;
    for (uint64_t now = kClocksPerPoll; !running.empty(); now += kClocksPerPoll) {
      clock_(kClocksPerPoll);
      std::erase_if(running, [&](Core core) { return Word(core, kSignalAddress - 3) >> 24 == 0; });
      if (now % kClocksPerProgressCheck != 0) continue;
      if (std::vector<uint32_t> counters = Counters(running); counters != last_counters) {
        last_counters = std::move(counters);
        last_progress = now;
      } else if (now - last_progress >= kStalledClocksOfAHang) {
        std::fputs("the device hangs: no core moves a page or uses the NoC\n", stderr);
        std::_Exit(1);
      }
    }
    // Some ops start a kernel on cores to which they give no arguments. Slow dispatch would show
    // those cores the last program's.
    static constexpr std::array<std::byte, 4096> kZeros = {};
    for (const Core worker : workers) Write(worker, kRuntimeArgumentsAddress, kZeros);
  }

 private:
  template <typename Access, typename Byte>
  void Transfer(Access access, Core core, uint64_t address, std::span<Byte> bytes) {
    while (!bytes.empty()) {
      const uint64_t aim = address / kWindowBytes | core.x << 16 | core.y << 22;
      write_(bar_ + kWindowRegister, &aim, sizeof(aim));
      const uint64_t offset = address % kWindowBytes;
      const size_t size = std::min(bytes.size(), kWindowBytes - offset);
      access(bar_ + offset, bytes.data(), size);
      address += size;
      bytes = bytes.subspan(size);
    }
  }

  uint32_t Word(Core core, uint64_t address) {
    uint32_t word = 0;
    Read(core, address, std::as_writable_bytes(std::span(&word, 1)));
    return word;
  }

  // Everything that changes while a healthy kernel works and stands still while it waits.
  std::vector<uint32_t> Counters(const std::set<Core>& workers) {
    std::vector<uint32_t> counters;
    for (const Core worker : workers) {
      for (const uint64_t address : kNocCounters) counters.push_back(Word(worker, address));
      for (int buffer = 0; buffer < kCircularBuffers; ++buffer) {
        const uint64_t popped = kFirstPageCounter + buffer * kPageCounterStride;
        counters.push_back(Word(worker, popped));
        counters.push_back(Word(worker, popped + sizeof(uint32_t)));
      }
    }
    return counters;
  }

  void (*read_)(uint64_t, void*, uint32_t);
  void (*write_)(uint64_t, const void*, uint32_t);
  void (*clock_)(uint32_t);
  uint64_t bar_ = 0;
};

}  // namespace

std::unique_ptr<Chip> MakeSimulatedChip(const char* library_path) {
  void* library = dlopen(library_path, RTLD_NOW);
  if (library == nullptr) StopRig(dlerror());
  return std::make_unique<SimulatedChip>(library);
}

}  // namespace tilefuzz::rig
