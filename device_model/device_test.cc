// The sanitizer, the limits of L1, the program cache and the work splits, driven by tiny kernels.
#include "device_model/device.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/case/data.h"
#include "core/tensor/tile.h"
#include "device_model/host_transfer.h"
#include "device_model/work_split.h"

namespace tilefuzz {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using Kind = DeviceError::Kind;

constexpr int64_t kPageBytes = TileBytes(DType::kBfloat16);
constexpr OperandId kIn{0};
constexpr OperandId kOut{1};
constexpr BufferId kQueue{0};

auto Raises(Kind kind, const std::string& message, const std::string& detail = "") {
  return testing::Throws<DeviceError>(
      AllOf(testing::Field(&DeviceError::kind, kind),
            testing::Property(&DeviceError::what, HasSubstr(message)),
            testing::Field(&DeviceError::detail, HasSubstr(detail))));
}

auto Violates(const std::string& message, const std::string& detail = "") {
  return Raises(Kind::kMemoryViolation, message, detail);
}

using Body = void (*)(Core&);

Kernel RunBody(Core& core, const Body& body) {
  body(core);
  co_return;
}

// Each handles `extra` more pages than the core's work.
Kernel Reader(Core& core, const int& extra) {
  for (const int64_t page : Work{core.work().first, core.work().count + extra}) {
    core.Read(kIn, page, co_await core.Reserve(kQueue));
    core.Push(kQueue);
  }
}

Kernel Writer(Core& core, const int& extra) {
  for (const int64_t page : Work{core.work().first, core.work().count + extra}) {
    core.Write(kOut, page, co_await core.Wait(kQueue));
    core.Pop(kQueue);
  }
}

TensorSpec Tiles(int64_t count, const MemoryConfig& memory = {}) {
  return {.shape = {count * kTileSide, kTileSide}, .memory = memory};
}

MemoryConfig OnCore(int x, int y, int64_t tiles) {
  return {Buffer::kL1, Strategy::kHeight, {{x, y, x, y}}, {tiles * kTileSide, kTileSide}};
}

Tensor UploadNormal(Device& device, const TensorSpec& spec, int64_t seed = 1) {
  return Upload(device, spec, MakeTensor(spec.shape, spec.dtype, {DataKind::kNormal, seed}));
}

// With no kernels yet. All of the work is on core (2,3).
Program Between(const Tensor& in, const Tensor& out, const Key& key = Key()) {
  Program program("test", key);
  program.AddInput(in);
  program.AddOutput(out);
  program.AddCircularBuffer(kPageBytes, 2);
  program.SetWork({{{2, 3}, {0, in.page_grid().pages()}}});
  return program;
}

Program Copy(Program program, int extra_reads = 0, int extra_writes = 0) {
  program.AddKernel(Reader, extra_reads);
  program.AddKernel(Writer, extra_writes);
  return program;
}

class Sanitizer : public testing::Test {
 protected:
  auto Running(Body body) {
    return [this, body] {
      Program program = Between(in, out, Key(device.launches().size()));
      program.AddKernel(RunBody, body);
      device.Launch(std::move(program));
    };
  }

  auto Copying(int extra_reads, int extra_writes) {
    return [=, this] { device.Launch(Copy(Between(in, out), extra_reads, extra_writes)); };
  }

  Device device{DefaultChip()};
  Tensor in = UploadNormal(device, Tiles(5));
  Tensor out = device.Allocate(Tiles(5, OnCore(2, 3, 5)));
};

TEST_F(Sanitizer, PassesARightCopy) {
  Copying(0, 0)();
  out.allocation->CheckWritten();
  EXPECT_EQ(Download(out).unpacked().values, Download(in).unpacked().values);
}

TEST_F(Sanitizer, PoisonsFreshMemory) {
  EXPECT_THAT(Download(out).unpacked().values, Each(testing::IsNan()));
  Running([](Core& core) { core.Write(kOut, 0, core.Scratch(kQueue).First(kPageBytes)); })();
  EXPECT_THAT(Download(out).unpacked().values, Each(testing::IsNan()));
}

TEST_F(Sanitizer, NamesTheProgramAndTheCore) {
  EXPECT_THAT(Copying(1, 1), Violates("names page 5 of a tensor of 5", "on core (2,3)"));
  EXPECT_THAT(Copying(1, 1),
              testing::Throws<DeviceError>(testing::Field(&DeviceError::program, "test")));
}

TEST_F(Sanitizer, ChecksTransfers) {
  EXPECT_THAT(Running([](Core& c) { c.Read(kIn, -1, c.Scratch(kQueue).First(32)); }),
              Violates("names page -1"));
  EXPECT_THAT(Running([](Core& c) { c.Read(kIn, 0, c.Scratch(kQueue).First(kPageBytes), 32); }),
              Violates("overruns a page"));
  EXPECT_THAT(Running([](Core& c) { c.Write(kIn, 0, c.Scratch(kQueue).First(32)); }),
              Violates("no output"));
  EXPECT_THAT(Running([](Core& c) { c.Scratch(kQueue).Sub(2 * kPageBytes, 1); }),
              Violates("touches 1 bytes at offset 4096"));
}

TEST_F(Sanitizer, AlignsTransfersAsTheRemoteMemoryDemands) {
  EXPECT_THAT(Running([](Core& c) { c.Read(kIn, 0, c.Scratch(kQueue).First(2), 16); }),
              Violates("misaligned"));
  EXPECT_NO_THROW(Running([](Core& c) { c.Read(kIn, 0, c.Scratch(kQueue).Sub(6, 2), 38); })());
  EXPECT_NO_THROW(Running([](Core& c) { c.Write(kOut, 0, c.Scratch(kQueue).First(2), 16); })());
  EXPECT_THAT(Running([](Core& c) { c.Write(kOut, 0, c.Scratch(kQueue).First(2), 8); }),
              Violates("misaligned"));
}

// Reads 32 bytes of each of `kCount` pages, to places that lie `kPitch` apart.
template <Strided kPages, int64_t kCount, int64_t kPitch = 32>
void ReadStrided(Core& core) {
  core.Read(kIn, kPages, Runs(core.Scratch(kQueue), {0, kPitch}, kCount, 32), 0);
}

TEST_F(Sanitizer, ChecksEveryTransferOfAStridedOne) {
  EXPECT_NO_THROW(Running(ReadStrided<Strided{0, 2}, 3>)());
  EXPECT_THAT(Running(ReadStrided<Strided{0, 2}, 4>), Violates("names page 6"));
  EXPECT_THAT(Running(ReadStrided<Strided{1, -1}, 3>), Violates("names page -1"));
  EXPECT_THAT(Running(ReadStrided<Strided{}, 3, 48>), Violates("misaligned"));
  EXPECT_THAT(Running(ReadStrided<Strided{}, 3, kPageBytes>), Violates("at offset 4096"));
  EXPECT_THAT(Running(ReadStrided<Strided{}, 0>), Violates("asks for 0 transfers"));
}

TEST(Bytes, CopiesAnySizeEvenOntoItself) {
  for (int64_t size = 0; size <= 40; ++size) {
    for (const int64_t to : {0, 3, 5, 50}) {
      std::array<std::byte, 100> memory;
      for (size_t i = 0; i < memory.size(); ++i) memory[i] = static_cast<std::byte>(i);
      std::array<std::byte, 100> expected = memory;
      std::copy_n(&memory[4], size, &expected[to]);
      Bytes(&memory[to], size).CopyFrom({&memory[4], size});
      ASSERT_EQ(memory, expected) << size << " bytes to " << to;
    }
  }
}

TEST_F(Sanitizer, ChecksLocalAccess) {
  EXPECT_NO_THROW(Running([](Core& c) { c.WriteLocal(kOut, 0, 5 * kPageBytes); })());
  EXPECT_THAT(Running([](Core& c) { c.WriteLocal(kOut, 1, 5 * kPageBytes); }),
              Violates("a write falls outside", "l1 address 1488897 of bank 26"));
  EXPECT_THAT(Running([](Core& c) { c.ReadLocal(kIn, 0, 2); }), Violates("is elsewhere"));
  out = device.Allocate(Tiles(5, OnCore(0, 0, 5)));
  EXPECT_THAT(Running([](Core& c) { c.ReadLocal(kOut, 0, 2); }), Violates("a read falls outside"));
}

TEST_F(Sanitizer, ChecksCircularBuffers) {
  EXPECT_THAT(Running([](Core& c) { c.Pop(kQueue); }), Violates("a pop takes more"));
  EXPECT_THAT(Running([](Core& c) { c.Push(kQueue, 3); }), Violates("asks for 3 pages"));
  const Body overflow = [](Core& core) {
    core.Push(kQueue, 2);
    core.Push(kQueue);
  };
  EXPECT_THAT(Running(overflow), Violates("a push overflows"));
  const Body wrap = [](Core& core) {
    core.Push(kQueue);
    core.Pop(kQueue);
    core.Reserve(kQueue, 2).await_resume();
  };
  EXPECT_THAT(Running(wrap), Violates("touches 4096 bytes at offset 2048"));
}

TEST_F(Sanitizer, ReportsPagesLeftInABuffer) {
  EXPECT_THAT(Copying(0, -2), Violates("circular buffer 0 is left with 2 pages"));
}

TEST_F(Sanitizer, ReportsAStarvedConsumer) {
  EXPECT_THAT(Copying(-1, 0), Raises(Kind::kHang, "no kernel can", "kernel 1 waits for pages"));
}

TEST_F(Sanitizer, ReportsABlockedProducer) {
  EXPECT_THAT(Copying(0, -3), Raises(Kind::kHang, "no kernel can", "kernel 0 waits for room"));
}

TEST_F(Sanitizer, StopsAnEndlessKernel) {
  const Body endless = [](Core& core) {
    while (true) core.Scratch(kQueue);
  };
  EXPECT_THAT(Running(endless), Raises(Kind::kHang, "far longer"));
}

TEST_F(Sanitizer, ReportsAPageNeverWritten) {
  Copying(-1, -1)();
  EXPECT_THAT([&] { out.allocation->CheckWritten(); },
              Violates("page 4 of the output was never written", "of bank 26"));
}

TEST_F(Sanitizer, RefusesWorkForACoreThatDoesNotExist) {
  for (const CoreCoord core : {CoreCoord{8, 0}, CoreCoord{0, 8}, CoreCoord{-1, 0}}) {
    Program program = Copy(Between(in, out));
    program.SetWork({{core, {0, 1}}});
    EXPECT_THAT([&] { device.Launch(program); }, Raises(Kind::kRefused, "there is no core"));
  }
}

TEST_F(Sanitizer, RefusesAHostOperand) {
  const Tensor host = UploadNormal(device, Tiles(5, {Buffer::kHost}));
  EXPECT_THAT([&] { Between(host, out); }, Raises(Kind::kRefused, "on the host"));
}

auto Reserving(Device& device, int64_t bytes, int buffers = 1) {
  return [=, &device] {
    Program program("test", Key(bytes, buffers));
    for (int i = 0; i < buffers; ++i) program.AddCircularBuffer(bytes, 1);
    program.SetWork({{{0, 0}, {0, 1}}});
    device.Launch(std::move(program));
  };
}

TEST(L1, CircularBuffersMayFillItExactly) {
  Device device(DefaultChip(), {.shapes_only = true});
  EXPECT_NO_THROW(Reserving(device, 1'393'312)());
  EXPECT_THAT(Reserving(device, 1'393'313),
              Raises(Kind::kOutOfL1, "do not fit", "beyond its size"));
  EXPECT_NO_THROW(Reserving(device, 32, 32)());
  EXPECT_THAT(Reserving(device, 32, 33), Raises(Kind::kRefused, "more than 32"));
}

TEST(L1, CircularBuffersClashWithATensorOnAnotherCore) {
  Device device(DefaultChip());
  const int64_t room = device.RoomForCircularBuffers(100 * kPageBytes);
  EXPECT_EQ(room, 1'393'312 - 100 * kPageBytes);
  {
    const Tensor far = device.Allocate(Tiles(100, OnCore(7, 7, 100)));
    EXPECT_NO_THROW(Reserving(device, room)());
    EXPECT_THAT(Reserving(device, room + 1), Raises(Kind::kOutOfL1, "do not fit", "clash"));
  }
  EXPECT_NO_THROW(Reserving(device, room + 1)());
  EXPECT_LT(device.RoomForCircularBuffers(1'401'920), 0);
}

TEST(Allocation, SaysWhichMemoryIsFull) {
  Device device(DefaultChip(), {.shapes_only = true});
  EXPECT_THAT([&] { device.Allocate(Tiles(50'000, {Buffer::kL1})); },
              Raises(Kind::kOutOfL1, "64 l1 banks"));
  EXPECT_THAT([&] { device.Allocate(Tiles(7'000'000)); },
              Raises(Kind::kOutOfDram, "12 dram banks"));
}

TEST(Allocation, HoldsTheStaleValueInPlaceOfPoison) {
  Device device(DefaultChip(), {.stale = 0x447a});  // 1000 as a bfloat16.
  EXPECT_THAT(Download(device.Allocate(Tiles(2))).unpacked().values, Each(1000));
}

TEST(Allocation, LivesAsLongAsItsLastView) {
  Device device(DefaultChip());
  const int64_t first = DefaultChip().dram.first_address;
  std::optional<Tensor> view = View(device.Allocate(Tiles(2)), {2, 32, 32});
  EXPECT_EQ(device.Allocate(Tiles(1)).allocation->address(), first + kPageBytes);
  EXPECT_THAT(
      [&] {
        View(*view, {2, 30, 32}, {2, 30, 32});
      },
      Raises(Kind::kRefused, "padded shape"));
  view.reset();
  EXPECT_EQ(device.Allocate(Tiles(1)).allocation->address(), first);
}

TEST(Upload, KeepsPaddingOutOfABlockFloatsExponent) {
  Device device(DefaultChip());
  const Tensor tensor =
      Upload(device, {{1, 2}, DType::kBfloat8B}, HostTensor{{1, 2}, {0.5, -1}}, 0x1p20);
  const HostValues padded = Download(View(tensor, {32, 32})).unpacked().values;
  EXPECT_THAT(std::vector(padded.begin(), padded.begin() + 3), testing::ElementsAre(0.5, -1, 0));
  EXPECT_THAT(std::vector(padded.begin() + 16, padded.end()), Each(0x1p20));
}

// Copies two tensors under the given keys. The first has two tiles.
struct TwoCopies {
  TwoCopies(const DeviceOptions& options, const Key& first_key, const Key& second_key,
            int64_t second_tiles)
      : device(DefaultChip(), options),
        first(UploadNormal(device, Tiles(2), 1)),
        second(UploadNormal(device, Tiles(second_tiles), 2)),
        first_copy(device.Allocate(first.spec)),
        second_copy(device.Allocate(second.spec)) {
    device.Launch(Copy(Between(first, first_copy, first_key)));
    device.Launch(Copy(Between(second, second_copy, second_key)));
  }

  bool hit() const { return device.launches().at(1).cache_hit; }
  bool right() const {
    return Download(second_copy).unpacked().values == Download(second).unpacked().values;
  }

  Device device;
  Tensor first, second, first_copy, second_copy;
};

TEST(ProgramCache, AHitPatchesAddressesAndWork) {
  const TwoCopies copies({}, Key(), Key(), /*second_tiles=*/1);
  EXPECT_TRUE(copies.hit());
  EXPECT_TRUE(copies.right());
}

TEST(ProgramCache, AHitKeepsWhatTheKeyLeftOut) {
  EXPECT_THAT([] { TwoCopies({}, Key(), Key(), 3); }, Violates("page 2 of a tensor of 2"));
  const TwoCopies keyed({}, Key(2), Key(3), 3);
  EXPECT_FALSE(keyed.hit());
  EXPECT_TRUE(keyed.right());
}

TEST(ProgramCache, CanBeSwitchedOff) {
  const TwoCopies copies({.program_cache = false}, Key(), Key(), 3);
  EXPECT_FALSE(copies.hit());
  EXPECT_TRUE(copies.right());
}

TEST(ProgramCache, StaleAddressesAreAViolation) {
  const Faults faults =
      Faults::FromNames(std::vector<std::string>{"cache-keeps-addresses"}).value();
  EXPECT_THAT([&] { TwoCopies({faults}, Key(), Key(), 2); }, Violates("no output"));
  Device device(DefaultChip(), {faults});
  const Tensor in = UploadNormal(device, Tiles(1));
  device.Launch(Copy(Between(in, device.Allocate(in.spec))));
  EXPECT_THAT([&] { device.Launch(Copy(Between(in, in))); }, Violates("not allocated"));
}

TEST(ProgramCache, KeysTellTheirPartsApart) {
  EXPECT_EQ(Key(Tiles(1), 2.5).hash(), Key(Tiles(1), 2.5).hash());
  EXPECT_NE(Key(1, 2).hash(), Key(2, 1).hash());
  EXPECT_NE(Key(Dims{1, 2}, Dims{3}).hash(), Key(Dims{1}, Dims{2, 3}).hash());
  EXPECT_NE(Key(OnCore(0, 1, 1)).hash(), Key(OnCore(1, 0, 1)).hash());
}

std::string Describe(const std::vector<CoreWork>& split, std::initializer_list<size_t> shares) {
  std::string text = Cat(split.size(), " cores:");
  for (const size_t i : shares) {
    text += Cat(" ", split.at(i).core, "=", split[i].work.first, "+", split[i].work.count);
  }
  return text;
}

TEST(WorkSplit, FollowsTtnn) {
  EXPECT_EQ(Describe(SplitEvenly(DefaultChip(), 130), {1, 2, 63}),
            "64 cores: (0,1)=3+3 (0,2)=6+2 (7,7)=128+2");
  EXPECT_EQ(Describe(SplitWithCliff(DefaultChip(), 130), {1, 43}),
            "44 cores: (1,0)=3+3 (3,5)=129+1");
  const MemoryConfig spare = {
      Buffer::kL1, Strategy::kHeight, {{1, 1, 2, 2}}, {32, 32}, Orientation::kColMajor};
  EXPECT_EQ(Describe(SplitByShard(Tiles(3, spare)), {1, 2}), "3 cores: (1,2)=1+1 (2,1)=2+1");
}

TEST(WorkSplit, GivesEveryUnitToOneCoreOfTheChip) {
  for (const Chip& chip : BuiltInChips()) {
    for (const auto split : {SplitEvenly, SplitWithCliff}) {
      for (int64_t units = 0; units < 300; ++units) {
        int64_t next = 0;
        std::set<std::pair<int, int>> cores;
        for (const auto& [core, work] : split(chip, units)) {
          ASSERT_TRUE(core.x < chip.columns && core.y < chip.rows);
          ASSERT_TRUE(cores.emplace(core.x, core.y).second);
          ASSERT_TRUE(work.first == next && work.count > 0);
          next += work.count;
        }
        ASSERT_EQ(next, units);
      }
    }
  }
}

}  // namespace
}  // namespace tilefuzz
