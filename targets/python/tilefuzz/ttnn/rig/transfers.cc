// Repairs slow dispatch's copies between host and device, whose faults would be blamed on ops.
//
// They stage each page in whole 32-bit words, rounding its size down. So they are shown pages that
// are rounded up; the extra bytes fall into the alignment gap that follows every page.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "linkage.h"

#define TILEFUZZ_PAGE_SIZE "_ZNK2tt8tt_metal6Buffer9page_sizeEv"
#define TILEFUZZ_NUM_PAGES "_ZNK2tt8tt_metal6Buffer9num_pagesEv"
#define TILEFUZZ_WRITE_INTERLEAVED                                                        \
  "_ZN2tt8tt_metal6detail34WriteToDeviceInterleavedContiguousERKNS0_6BufferENS_3stl4Span" \
  "IKhLm18446744073709551615EEE"
#define TILEFUZZ_WRITE_SHARDED                                    \
  "_ZN2tt8tt_metal6detail20WriteToDeviceShardedERNS0_6BufferENS_" \
  "3stl4SpanIKhLm18446744073709551615EEE"
#define TILEFUZZ_READ_INTERLEAVED \
  "_ZN2tt8tt_metal6detail35ReadFromDeviceInterleavedContiguousERKNS0_6BufferEPh"
#define TILEFUZZ_READ_SHARDED "_ZN2tt8tt_metal6detail21ReadFromDeviceShardedERNS0_6BufferEPhb"

namespace tilefuzz::rig {

struct Buffer;

// Laid out like Metal's `Span<const uint8_t>`.
struct HostBytes {
  const std::byte* data;
  size_t size;
};

uint64_t PageSize(const Buffer* buffer) asm(TILEFUZZ_PAGE_SIZE);
uint32_t NumPages(const Buffer* buffer) asm(TILEFUZZ_NUM_PAGES);
void WriteInterleaved(const Buffer* buffer, HostBytes host) asm(TILEFUZZ_WRITE_INTERLEAVED);
void WriteSharded(const Buffer* buffer, HostBytes host) asm(TILEFUZZ_WRITE_SHARDED);
void ReadInterleaved(const Buffer* buffer, std::byte* host) asm(TILEFUZZ_READ_INTERLEAVED);
void ReadSharded(const Buffer* buffer, std::byte* host,
                 bool /*in_shard_order*/) asm(TILEFUZZ_READ_SHARDED);

namespace {

struct WidenedPages;
thread_local const WidenedPages* widened = nullptr;

// While this lives, the buffer reports its page size rounded up to whole words.
struct WidenedPages {
  explicit WidenedPages(const Buffer* target)
      : buffer(target),
        count(NumPages(target)),
        true_bytes(PageSize(target)),
        wide_bytes((true_bytes + 3) / 4 * 4),
        staging(count * wide_bytes) {
    widened = this;
  }
  WidenedPages(const WidenedPages&) = delete;
  WidenedPages& operator=(const WidenedPages&) = delete;
  ~WidenedPages() { widened = nullptr; }

  const Buffer* buffer;
  uint32_t count;
  uint64_t true_bytes;
  uint64_t wide_bytes;
  std::vector<std::byte> staging;
};

template <typename Write>
void WriteWholeWords(const Buffer* buffer, HostBytes host, Write write) {
  if (PageSize(buffer) % 4 == 0) return write(buffer, host);
  WidenedPages pages(buffer);
  for (size_t page = 0; page < pages.count && (page + 1) * pages.true_bytes <= host.size; ++page) {
    std::memcpy(&pages.staging[page * pages.wide_bytes], host.data + page * pages.true_bytes,
                pages.true_bytes);
  }
  // The size is only checked against the buffer's, which stays as it was.
  write(buffer, HostBytes{pages.staging.data(), host.size});
}

template <typename Read>
void ReadWholeWords(const Buffer* buffer, std::byte* host, Read read) {
  if (PageSize(buffer) % 4 == 0) return read(buffer, host);
  WidenedPages pages(buffer);
  read(buffer, pages.staging.data());
  for (size_t page = 0; page < pages.count; ++page) {
    std::memcpy(host + page * pages.true_bytes, &pages.staging[page * pages.wide_bytes],
                pages.true_bytes);
  }
}

}  // namespace

uint64_t PageSize(const Buffer* buffer) {
  static auto* const original = Original(kMetalLibrary, TILEFUZZ_PAGE_SIZE, PageSize);
  return widened != nullptr && widened->buffer == buffer ? widened->wide_bytes : original(buffer);
}

uint32_t NumPages(const Buffer* buffer) {
  static auto* const original = Original(kMetalLibrary, TILEFUZZ_NUM_PAGES, NumPages);
  return widened != nullptr && widened->buffer == buffer ? widened->count : original(buffer);
}

void WriteInterleaved(const Buffer* buffer, HostBytes host) {
  static auto* const original =
      Original(kMetalLibrary, TILEFUZZ_WRITE_INTERLEAVED, WriteInterleaved);
  WriteWholeWords(buffer, host, original);
}

void WriteSharded(const Buffer* buffer, HostBytes host) {
  static auto* const original = Original(kMetalLibrary, TILEFUZZ_WRITE_SHARDED, WriteSharded);
  WriteWholeWords(buffer, host, original);
}

void ReadInterleaved(const Buffer* buffer, std::byte* host) {
  static auto* const original = Original(kMetalLibrary, TILEFUZZ_READ_INTERLEAVED, ReadInterleaved);
  ReadWholeWords(buffer, host, original);
}

// The slow mesh queue passes a size as the flag, which would leave the pages in shard order.
void ReadSharded(const Buffer* buffer, std::byte* host, bool /*in_shard_order*/) {
  static auto* const original = Original(kMetalLibrary, TILEFUZZ_READ_SHARDED, ReadSharded);
  ReadWholeWords(buffer, host,
                 [](const Buffer* from, std::byte* to) { original(from, to, false); });
}

}  // namespace tilefuzz::rig
