// Two places where Metal treats a simulated device unlike a card, which the rig evens out.
#include <array>
#include <cstdint>

#include "linkage.h"

#define TILEFUZZ_DESCRIBE_CHIP                                                                    \
  "_ZN16tt_SocDescriptorC1ENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEbN2tt3umd15Harves" \
  "tingMasksE9BoardTypeh"
#define TILEFUZZ_MAKE_QUEUE "_ZN2tt8tt_metal11distributed18SDMeshCommandQueueC1EPNS1_10MeshDeviceEj"
#define TILEFUZZ_CHECK_CIRCULAR_BUFFERS \
  "_ZN2tt8tt_metal6detail11ProgramImpl31validate_circular_buffer_regionEPKNS0_7IDeviceE"

namespace tilefuzz::rig {
namespace {

const void* mesh_device = nullptr;

}  // namespace

using HarvestingMasks = std::array<uint64_t, 4>;

// Kernels assume that NoC coordinates are translated; without it a multicast never arrives.
void DescribeChip(void* descriptor, void* path, bool /*translated*/, HarvestingMasks masks,
                  uint32_t board, uint8_t location) asm(TILEFUZZ_DESCRIBE_CHIP);
void DescribeChip(void* descriptor, void* path, bool /*translated*/, HarvestingMasks masks,
                  uint32_t board, uint8_t location) {
  static auto* const original = Original(kDriverLibrary, TILEFUZZ_DESCRIBE_CHIP, DescribeChip);
  original(descriptor, path, true, masks, board, location);
}

void MakeQueue(void* queue, const void* mesh, uint32_t id) asm(TILEFUZZ_MAKE_QUEUE);
void MakeQueue(void* queue, const void* mesh, uint32_t id) {
  static auto* const original = Original(kMetalLibrary, TILEFUZZ_MAKE_QUEUE, MakeQueue);
  mesh_device = mesh;
  original(queue, mesh, id);
}

// Slow dispatch looks for a clash with L1 tensors in the physical device's allocator, but tensors
// live in the mesh's.
void CheckCircularBuffers(void* program, const void* device) asm(TILEFUZZ_CHECK_CIRCULAR_BUFFERS);
void CheckCircularBuffers(void* program, const void* device) {
  static auto* const original =
      Original(kMetalLibrary, TILEFUZZ_CHECK_CIRCULAR_BUFFERS, CheckCircularBuffers);
  original(program, mesh_device == nullptr ? device : mesh_device);
}

}  // namespace tilefuzz::rig
