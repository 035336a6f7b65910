// The facts about a chip that decide where pages go. The built-in chips are in core/chips/.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/status.h"
#include "core/tensor/memory_config.h"

namespace tilefuzz {

// L1 or DRAM.
struct Memory {
  int banks = 0;
  int64_t bank_bytes = 0;
  int64_t first_address = 0;  // Firmware and kernels lie below it.
  int64_t alignment = 0;      // Of pages, and of transfers.

  int64_t usable_bytes() const { return bank_bytes - first_address; }
};

struct Chip {
  std::string name;
  int columns = 0;  // Of worker cores. Each has one L1 bank.
  int rows = 0;
  Memory l1;
  Memory dram;
  int64_t granularity = 0;  // Of allocations. A multiple of both alignments.
  // The cores in the order in which interleaved L1 pages are dealt to them.
  std::vector<CoreCoord> l1_bank_order;

  int cores() const { return columns * rows; }
  const Memory& memory(Buffer buffer) const { return buffer == Buffer::kL1 ? l1 : dram; }
  // The cores or banks that a shard grid in this memory may use.
  CoreRange BankGrid(Buffer buffer) const {
    return buffer == Buffer::kL1 ? CoreRange{0, 0, columns - 1, rows - 1}
                                 : CoreRange{0, 0, dram.banks - 1, 0};
  }
};

inline constexpr std::string_view kDefaultChip = "wormhole_n150";

std::span<const Chip> BuiltInChips();
const Chip& DefaultChip();

// A built-in chip by its name, such a chip with another grid ("blackhole_p150_13x10"), or the chip
// that a .json file describes.
absl::StatusOr<Chip> LoadChip(std::string_view name_or_path);

// What a target can tell of its device.
struct DeviceFacts {
  std::string architecture;  // The prefix of its chips' names: "wormhole".
  int columns = 0;
  int rows = 0;
  int dram_banks = 0;
};

// The name under which LoadChip has such a device. Empty if only a chip file can describe it.
std::string ChipNameOf(const DeviceFacts& device);

// In format 1 of cases, sweeps and run states, two chip names mean other grids than in later
// formats. Returns the current name of the chip that a file of that format means.
std::string CurrentChipName(std::string_view name, int format);

}  // namespace tilefuzz
