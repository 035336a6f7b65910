// Detects from the simulator's memory that the simulated chip makes no progress.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace tilefuzz {

// The writable globals of a library that dlopen has loaded.
std::span<const uint32_t> GlobalsOf(void* library);

// ttsim keeps every register and all of L1 in its globals. A waiting processor spins in a short
// loop, so each word that it changes soon returns to its old value. A working one changes a
// counter, pointer or result permanently. This holds on any chip, and a slow kernel never looks
// stuck.
class StandstillTest {
 public:
  using Advance = std::function<void(uint32_t clocks)>;

  // The chip must be idle. What changes even so, such as the heartbeat of Wormhole's
  // Ethernet cores, is left out from then on.
  StandstillTest(std::span<const uint32_t> state, Advance advance);

  // Advances the chip by some thousands of clocks.
  bool StandsStill() const;

 private:
  // The sorted indices of permanently changed words. Nullopt if there are very many, or if no word
  // counts the clocks, which means that the chip's state is kept elsewhere.
  std::optional<std::vector<size_t>> PermanentlyChangedWords() const;

  std::span<const uint32_t> state_;
  Advance advance_;
  std::vector<size_t> idle_changes_;
};

}  // namespace tilefuzz
