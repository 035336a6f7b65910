// The Wormhole chip that the rig puts behind TTNN's simulator driver.
#ifndef TILEFUZZ_TARGETS_PYTHON_TILEFUZZ_TTNN_RIG_CHIP_H_
#define TILEFUZZ_TARGETS_PYTHON_TILEFUZZ_TTNN_RIG_CHIP_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <span>

namespace tilefuzz::rig {

// Physical NoC-0 coordinates, laid out like the driver's `xy_pair`.
struct Core {
  size_t x;
  size_t y;

  // Columns 0 and 5 hold DRAM, rows 0 and 6 Ethernet.
  bool IsWorker() const { return x != 0 && x != 5 && y != 0 && y != 6; }
  auto operator<=>(const Core&) const = default;
};

// The byte of a worker's L1 that the host sets to start it, and that the worker zeroes when done.
inline constexpr uint64_t kSignalAddress = 0x2A3;

// Not thread-safe.
class Chip {
 public:
  virtual ~Chip() = default;

  virtual void Write(Core core, uint64_t address, std::span<const std::byte> bytes) = 0;
  virtual void Read(Core core, uint64_t address, std::span<std::byte> bytes) = 0;
  virtual void SetReset(Core worker, bool held) = 0;
  // Returns when all these workers are done. Ends the process if they never will be.
  virtual void Finish(const std::set<Core>& workers) = 0;
};

// Memory and nothing else: every program is done as soon as it starts.
std::unique_ptr<Chip> MakeDryChip();

// Tenstorrent's ttsim, loaded from its Wormhole library.
std::unique_ptr<Chip> MakeSimulatedChip(const char* library_path);

}  // namespace tilefuzz::rig

#endif  // TILEFUZZ_TARGETS_PYTHON_TILEFUZZ_TTNN_RIG_CHIP_H_
