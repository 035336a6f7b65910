#include "targets/ttnn/watchdog/standstill.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <utility>

namespace tilefuzz {
namespace {

// Any kernel that works makes a lasting change in this time.
constexpr uint32_t kClocksToChange = 20'000;
// No loop in which a processor waits takes longer.
constexpr uint32_t kClocksToReturn = 2'000;
// Waiting changes a few registers of each processor, of which there are under a thousand.
constexpr size_t kMostWordsChangedByWaiting = 20'000;
// A processor's counter also passes through its other registers, which are within this distance.
constexpr size_t kWordsOfAProcessor = 64;

}  // namespace

std::span<const uint32_t> GlobalsOf(void* library) {
  struct Search {
    link_map* library = nullptr;
    std::span<const uint32_t> globals;
  } search;
  if (dlinfo(library, RTLD_DI_LINKMAP, &search.library) != 0) return {};
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    Search& found = *static_cast<Search*>(data);
    if (object->dlpi_addr != found.library->l_addr) return 0;
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const size_t words = segment.p_memsz / sizeof(uint32_t);
      const bool is_writable = segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0;
      if (!is_writable || words < found.globals.size()) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
      found.globals = {reinterpret_cast<const uint32_t*>(object->dlpi_addr + segment.p_vaddr),
                       words};
    }
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.globals;
}

StandstillTest::StandstillTest(std::span<const uint32_t> state, Advance advance)
    : state_(state), advance_(std::move(advance)) {
  idle_changes_ = PermanentlyChangedWords().value_or(std::vector<size_t>());
}

bool StandstillTest::StandsStill() const {
  const auto changes_when_idle = [&](size_t word) {
    const auto next =
        std::ranges::lower_bound(idle_changes_, word - std::min(word, kWordsOfAProcessor));
    return next != idle_changes_.end() && *next <= word + kWordsOfAProcessor;
  };
  const std::optional<std::vector<size_t>> changed = PermanentlyChangedWords();
  return changed && std::ranges::all_of(*changed, changes_when_idle);
}

std::optional<std::vector<size_t>> StandstillTest::PermanentlyChangedWords() const {
  const std::vector<uint32_t> before(state_.begin(), state_.end());
  advance_(kClocksToChange);
  std::vector<size_t> changed;
  bool counts_clocks = false;
  for (size_t i = 0; i < state_.size(); ++i) {
    if (state_[i] == before[i]) continue;
    if (state_[i] - before[i] == kClocksToChange) {
      counts_clocks = true;
    } else {
      changed.push_back(i);
      if (changed.size() > kMostWordsChangedByWaiting) return std::nullopt;
    }
  }
  for (uint32_t clock = 0; clock < kClocksToReturn && !changed.empty(); ++clock) {
    advance_(1);
    std::erase_if(changed, [&](size_t i) { return state_[i] == before[i]; });
  }
  if (!counts_clocks) return std::nullopt;
  return changed;
}

}  // namespace tilefuzz
