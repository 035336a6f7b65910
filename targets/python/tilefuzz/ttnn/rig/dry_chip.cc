// A chip that stores what the host writes and runs nothing.
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "chip.h"
#include "linkage.h"

namespace tilefuzz::rig {
namespace {

// Covers every address of a core, registers included. Untouched pages cost nothing.
constexpr uint64_t kAddressSpaceBytes = uint64_t{1} << 32;

class DryChip final : public Chip {
 public:
  void Write(Core core, uint64_t address, std::span<const std::byte> bytes) override {
    std::memcpy(At(core, address, bytes.size()), bytes.data(), bytes.size());
  }

  void Read(Core core, uint64_t address, std::span<std::byte> bytes) override {
    std::memcpy(bytes.data(), At(core, address, bytes.size()), bytes.size());
  }

  void SetReset(Core /*worker*/, bool /*held*/) override {}

  void Finish(const std::set<Core>& workers) override {
    for (const Core worker : workers) *At(worker, kSignalAddress, 1) = std::byte{0};
  }

 private:
  std::byte* At(Core core, uint64_t address, size_t size) {
    if (address + size > kAddressSpaceBytes) StopRig("an address beyond 4 GiB");
    std::byte*& memory = memories_[core];
    if (memory == nullptr) {
      void* mapping = mmap(nullptr, kAddressSpaceBytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (mapping == MAP_FAILED) StopRig("cannot map the memory of a core");
      memory = static_cast<std::byte*>(mapping);
    }
    return memory + address;
  }

  std::map<Core, std::byte*> memories_;
};

}  // namespace

std::unique_ptr<Chip> MakeDryChip() { return std::make_unique<DryChip>(); }

}  // namespace tilefuzz::rig
