// Tells whether a simulated chip has come to a standstill, from the simulator's memory.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace tilefuzz {

// The writable globals of a library that dlopen has loaded.
std::span<const uint32_t> GlobalsOf(void* library);

// ttsim keeps every register and all of L1 in its globals. A processor that waits goes round a
// short loop, so each word that it changes soon has its old value again. One that works leaves a
// counter, a pointer or a result changed for good. That needs no knowledge of either chip, and no
// kernel passes for stuck because it is slow.
class StandstillTest {
 public:
  using Advance = std::function<void(uint32_t clocks)>;

  // The chip must be idle. What changes even so, such as the heartbeat of Wormhole's
  // Ethernet cores, is left out from then on.
  StandstillTest(std::span<const uint32_t> state, Advance advance);

  // Advances the chip by some thousands of clocks.
  bool StandsStill() const;

 private:
  // Their indices, in order. Absent if they are very many, or if none counts the clocks, for then
  // the chip's state is somewhere else.
  std::optional<std::vector<size_t>> WordsChangedForGood() const;

  std::span<const uint32_t> state_;
  Advance advance_;
  std::vector<size_t> restless_words_;
};

}  // namespace tilefuzz
