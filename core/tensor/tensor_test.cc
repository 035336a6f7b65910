// Chips, shapes, placement and number formats. device_model/golden_test.cc checks the rules that
// were recorded from TTNN.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "absl/strings/str_replace.h"
#include "core/file.h"
#include "core/tensor/chip.h"
#include "core/tensor/number_format.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"

namespace tilefuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ChipFiles : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  absl::StatusOr<Chip> LoadChanged(const std::string& from, const std::string& to) {
    const std::string text = R"({"format": 1, "name": "small", "grid": [2, 1],
        "l1": {"bank_bytes": 1048576, "first_address": 1024, "alignment": 16},
        "dram": {"banks": 3, "bank_bytes": 2097152, "first_address": 64, "alignment": 64},
        "l1_bank_order": [[1, 0], [0, 0]]})";
    EXPECT_EQ(WriteFile(folder / "chip.json", absl::StrReplaceAll(text, {{from, to}})),
              absl::OkStatus());
    return LoadChip((folder / "chip.json").string());
  }

  const std::filesystem::path folder = Cat(testing::TempDir(), "tilefuzz-chip-", getpid());
};

TEST_F(ChipFiles, DescribeAChip) {
  const Chip chip = LoadChanged("small", "mine").value();
  EXPECT_EQ(chip.name, "mine");
  EXPECT_EQ(chip.l1.banks, 2);
  EXPECT_EQ(chip.dram.banks, 3);
  EXPECT_EQ(chip.granularity, 64);
  EXPECT_THAT(chip.l1_bank_order, ElementsAre(CoreCoord{1, 0}, CoreCoord{0, 0}));
}

TEST_F(ChipFiles, NameTheFieldThatIsWrong) {
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"[2, 1]", "[0, 1]", "grid[0]: 0 is outside"},
           {"\"format\": 1", "\"format\": 2", "format: 2 is newer"},
           {"\"alignment\": 16", "\"alignment\": 24", "l1.alignment: 24 is not a power of two"},
           {"1024", "1040", "l1.first_address: must be a multiple of 64"},
           {"1048576", "4096", "l1.bank_bytes: 4096 is outside"},
           {"\"banks\"", "\"bank\"", "dram.bank: unknown key"},
           {"[1, 0]", "[0, 0]", "l1_bank_order: must name each core once"}}) {
    EXPECT_THAT(MessageOf(LoadChanged(from, to).status()), HasSubstr("chip.json: " + message));
  }
}

TEST(Chips, HaveTheirPublishedSizes) {
  const auto facts = [](std::string_view name) {
    const Chip chip = LoadChip(name).value();
    return Dims{chip.columns,    chip.rows,           chip.l1.usable_bytes(),
                chip.dram.banks, chip.dram.alignment, chip.granularity};
  };
  EXPECT_EQ(facts("wormhole_n150"), (Dims{8, 8, 1'393'312, 12, 32, 32}));
  EXPECT_EQ(facts("wormhole_n300"), (Dims{8, 8, 1'393'312, 12, 32, 32}));
  EXPECT_EQ(facts("blackhole_p150"), (Dims{11, 10, 1'461'120, 8, 64, 64}));
  EXPECT_THAT(MessageOf(LoadChip("blackhole_p15").status()),
              HasSubstr("Did you mean \"blackhole_p150\"?"));
}

TEST(Chips, TakeAnotherGridByTheirName) {
  const Chip chip = LoadChip("blackhole_p150_13x10").value();
  EXPECT_EQ((Dims{chip.columns, chip.rows, chip.l1.banks, std::ssize(chip.l1_bank_order)}),
            (Dims{13, 10, 130, 130}));
  EXPECT_EQ(chip.dram.banks, 8);
  EXPECT_EQ(LoadChip("wormhole_n150_8x8")->l1_bank_order, DefaultChip().l1_bank_order);
  for (const char* grid : {"_0x8", "_65x8", "_8", "_8x", "_08x8", "_8x8x8", "_8x8_8x8", "8x8"}) {
    EXPECT_FALSE(LoadChip(Cat("wormhole_n150", grid)).ok()) << grid;
  }
}

TEST(Chips, AreNamedForADevice) {
  EXPECT_EQ(ChipNameOf({"wormhole", 8, 8, 12}), "wormhole_n150");
  EXPECT_EQ(ChipNameOf({"wormhole", 8, 9, 12}), "wormhole_n150_8x9");
  EXPECT_EQ(ChipNameOf({"blackhole", 11, 10, 8}), "blackhole_p150");
  EXPECT_EQ(ChipNameOf({"blackhole", 13, 10, 8}), "blackhole_p150_13x10");
  EXPECT_EQ(ChipNameOf({"blackhole", 11, 10, 5}), "");
  EXPECT_EQ(ChipNameOf({"quasar", 8, 8, 12}), "");
}

TEST(Shapes, AreWrittenAsTtnnDoes) {
  EXPECT_EQ(ToString(TensorSpec{{1, 49, 576}}), "[1, 49[64], 576] bfloat16 tile dram");
  EXPECT_EQ(ToString(Shape{5}, PaddedShape{32, 32}), "[5[32]]");
}

TEST(Shapes, AreCheckedAndDoNotOverflow) {
  const Dims dims = {2, 3, 4};
  EXPECT_EQ(dims[-3], 2);
  EXPECT_THROW(dims[3], std::out_of_range);
  EXPECT_EQ(Dot(dims.Unravel(17), dims.Strides()), 17);
  EXPECT_EQ(Dims::Filled(8, 1 << 30).Product(), std::numeric_limits<int64_t>::max());
}

std::string Refusal(const MemoryConfig& memory, DType dtype = DType::kBfloat16) {
  return MessageOf(CheckPlacement({{4, 8}, dtype, Layout::kRowMajor, memory}, DefaultChip()));
}

TEST(Placement, RefusesWhatTheGoldenRowsDoNotCover) {
  const auto on = [](Buffer buffer, const Grid& grid, const Dims& shard = {4, 8}) {
    return MemoryConfig{buffer, Strategy::kHeight, grid, shard};
  };
  EXPECT_EQ(Refusal(on(Buffer::kDram, {{11, 0, 11, 0}})), "");
  EXPECT_THAT(Refusal(on(Buffer::kDram, {{0, 1, 0, 1}})), HasSubstr("reach beyond"));
  EXPECT_THAT(Refusal(on(Buffer::kL1, {{8, 0, 8, 0}})), HasSubstr("reach beyond"));
  EXPECT_THAT(Refusal(on(Buffer::kL1, {{0, 0, 1, 1}, {1, 1, 2, 2}})), HasSubstr("overlap"));
  EXPECT_THAT(Refusal(on(Buffer::kL1, {{}}, {0, 8})), HasSubstr("is empty"));
  EXPECT_THAT(Refusal(on(Buffer::kL1, {{}}, {8})), HasSubstr("wrong rank"));
  EXPECT_THAT(Refusal(on(Buffer::kHost, {{}})), HasSubstr("cannot be sharded"));
  EXPECT_THAT(Refusal({}, DType::kBfloat8B), HasSubstr("must be tiled"));
}

TEST(Placement, TheSmallestShardFitsAndNoLowerOneDoes) {
  for (int64_t rows = 1; rows < 300; rows += 7) {
    TensorSpec spec = {.shape = {2, rows, 70},
                       .memory = {Buffer::kL1, Strategy::kBlock, {{0, 0, 1, 2}}}};
    spec.memory.shard_shape = SmallestShardShape(spec);
    EXPECT_EQ(CheckPlacement(spec, DefaultChip()), absl::OkStatus());
    spec.memory.shard_shape[0] -= 32;
    EXPECT_FALSE(CheckPlacement(spec, DefaultChip()).ok());
  }
}

TEST(NumberFormats, IntegersAreCutAndWrap) {
  EXPECT_EQ(RoundTo(DType::kInt32, -2.9), -2);
  EXPECT_EQ(RoundTo(DType::kInt32, 0x1p31), -0x1p31);
  EXPECT_EQ(RoundTo(DType::kUint8, -1), 255);
  EXPECT_EQ(RoundTo(DType::kUint16, 65537), 1);
  EXPECT_EQ(RoundTo(DType::kUint32, NAN), 0);
}

}  // namespace
}  // namespace tilefuzz
