// Chips, JSON, text, shapes, placement and data. device_model/golden_test.cc checks the rules that
// were recorded from TTNN.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "absl/strings/str_replace.h"
#include "core/case/data.h"
#include "core/case/limits.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/json.h"
#include "core/tensor/chip.h"
#include "core/tensor/number_format.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/sharding.h"

namespace tilefuzz {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Files : public testing::Test {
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

  const std::filesystem::path folder = Cat(testing::TempDir(), "tilefuzz-core-", getpid());
};

TEST_F(Files, AreReplacedWholeAndLeaveNoDraft) {
  ASSERT_EQ(WriteFile(folder / "a/b.txt", "a long first version"), absl::OkStatus());
  ASSERT_EQ(WriteFile(folder / "a/b.txt", "second"), absl::OkStatus());
  EXPECT_EQ(ReadFile(folder / "a/b.txt").value(), "second");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "a"), {}), 1);
  EXPECT_THAT(MessageOf(ReadFile(folder / "a").status()), HasSubstr("/a: Is a directory"));
  EXPECT_THAT(MessageOf(ReadFile(folder / "c").status()), HasSubstr("/c: No such file"));
  EXPECT_THAT(MessageOf(WriteFile(folder / "a/b.txt/c", "")), HasSubstr("b.txt: "));
}

TEST_F(Files, DescribeAChip) {
  const Chip chip = LoadChanged("small", "mine").value();
  EXPECT_EQ(chip.name, "mine");
  EXPECT_EQ(chip.l1.banks, 2);
  EXPECT_EQ(chip.dram.banks, 3);
  EXPECT_EQ(chip.granularity, 64);
  EXPECT_THAT(chip.l1_bank_order, ElementsAre(CoreCoord{1, 0}, CoreCoord{0, 0}));
}

TEST_F(Files, OfBadChipsNameTheField) {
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

// The number under "n", or the error.
std::string ReadN(std::string_view text) {
  const auto n = ReadJson(text, [](const Field& root) { return root["n"].Integer(0, 100); });
  return n.ok() ? Cat(*n) : MessageOf(n.status());
}

TEST(Json, ChecksNumbersBeforeConvertingThem) {
  EXPECT_EQ(ReadN(R"({"n": 32.0})"), "32");
  EXPECT_EQ(ReadN(R"({"n": 1e2})"), "100");
  EXPECT_EQ(ReadN(R"({"n": 1.9})"), "n: 1.9 is not a whole number");
  EXPECT_EQ(ReadN(R"({"n": "1"})"), "n: \"1\" is not a whole number");
  EXPECT_EQ(ReadN(R"({"n": true})"), "n: true is not a whole number");
  EXPECT_EQ(ReadN(R"({"n": -1})"), "n: -1 is outside the range 0 to 100");
  EXPECT_THAT(ReadN(R"({"n": 18446744073709551617})"), HasSubstr("is outside the range"));
  EXPECT_THAT(ReadN(R"({"n": 1e999})"), HasSubstr("n: not valid"));
  EXPECT_EQ(ReadN("{}"), "n: is missing");
}

TEST(Json, RefusesBrokenDocuments) {
  EXPECT_EQ(ReadN(R"({"a": {"n": 1, "n": 2}})"), "a.n: is given twice");
  EXPECT_EQ(ReadN(R"({"a": [[], [1, {"n": 1, "n": 2}]]})"), "a[1][1].n: is given twice");
  EXPECT_THAT(ReadN(R"({"n": 1,})"), AllOf(StartsWith("not valid"), HasSubstr("no comma before")));
  EXPECT_THAT(ReadN(R"({"n": [1,]})"), AllOf(StartsWith("n: "), HasSubstr("no comma before")));
  EXPECT_THAT(ReadN(Cat(R"({"n": 1})", '\0', R"({"n": 2})")), HasSubstr("NUL byte"));
  EXPECT_EQ(ReadN("[]"), "[] is not an object");
  EXPECT_THAT(ReadN(std::string(100'000, '[')), HasSubstr("nesting is over the limit of 32"));
  EXPECT_THAT(ReadN("{\"n\":\n 1,,}"), HasSubstr("line 2"));
  EXPECT_THAT(ReadN("{\"n\": \"\xff\"}"), HasSubstr("not valid UTF-8 JSON"));
  EXPECT_THAT(ReadN(""), HasSubstr("unexpected end of input"));
}

TEST(Json, BreaksOnlyLinesThatAreTooLong) {
  const auto rewrite = [](const std::string& text) {
    return ReadJson(text, [](const Field& root) { return ToJsonDocument(root.json()); }).value();
  };
  EXPECT_EQ(rewrite(R"({"b":[1,2],"a":{}})"), "{\"b\": [1, 2], \"a\": {}}\n");
  const std::string wide(95, 'w');
  EXPECT_EQ(rewrite(Cat(R"({"a":{"b":1},"c":")", wide, "\"}")),
            Cat("{\n  \"a\": {\"b\": 1},\n  \"c\": \"", wide, "\"\n}\n"));
}

TEST(Text, WritesNumbers) {
  EXPECT_EQ(Cat(0.1, " ", 1e6, " ", -0.0, " ", 1e-12, " ", -HUGE_VAL), "0.1 1000000 -0 1e-12 -inf");
  EXPECT_EQ(WithCommas(999), "999");
  EXPECT_EQ(WithCommas(-123'456), "-123,456");
  EXPECT_EQ(WithCommas(1'234'567), "1,234,567");
}

TEST(Text, SuggestsOnlyNearWords) {
  EXPECT_EQ(NotOneOf("Tiles", EnumNames(Layout())),
            R"("Tiles" is not one of tile, row_major. Did you mean "tile"?)");
  EXPECT_EQ(NotOneOf("sparse", EnumNames(Layout())), R"("sparse" is not one of tile, row_major)");
}

TEST(Text, SuggestsWhatAWordIsShortForOrStartsWith) {
  constexpr std::array<std::string_view, 4> kKnown = {"sum", "subtract", "exp", "height"};
  EXPECT_THAT(NotOneOf("sub", kKnown), HasSubstr(R"(mean "subtract")"));
  EXPECT_THAT(NotOneOf("ttnn.epx", kKnown), HasSubstr(R"(mean "exp")"));
  EXPECT_THAT(NotOneOf("HEIGHT_SHARDD", kKnown), HasSubstr(R"(mean "height")"));
}

TEST(Text, KeepsFreeTextHarmless) {
  EXPECT_EQ(SafeFileName("../a b/c"), "_.._a_b_c-" + ShortHash("../a b/c"));
  EXPECT_EQ(SafeFileName(""), "_-" + ShortHash(""));
  EXPECT_EQ(SafeFileName("-rf"), "_-rf-" + ShortHash("-rf"));
  EXPECT_EQ(SafeFileName(std::string(500, 'a')).size(), 107);
  EXPECT_EQ(ShellQuote("runs/a-1.json"), "runs/a-1.json");
  EXPECT_EQ(ShellQuote("it's $x"), R"('it'\''s $x')");
  EXPECT_EQ(ShellQuote(""), "''");
  EXPECT_EQ(Printable("a\x1b[2J\r\n\u00e9"), "a\\x1b[2J\\r\n\u00e9");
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
  EXPECT_EQ(Dims::Filled(8, kMaxDim).Product(), std::numeric_limits<int64_t>::max());
  EXPECT_TRUE(CheckShapeLimits({1 << 20, 1 << 20}).ok());
  EXPECT_FALSE(CheckShapeLimits({0, 2, 1 << 20, 1 << 20}).ok());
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

// Saved cases depend on these. They were worked out with the NumPy code in docs/cases.md.
TEST(Data, NeverChanges) {
  const auto tail = [](DType dtype, const Data& data, int64_t elements = 3) {
    const HostValues values = MakeTensor({elements}, dtype, data).values;
    return Join(std::span(values).last(3));
  };
  EXPECT_EQ(tail(DType::kFloat32, {.seed = 7}),
            "0.9553682208061218, 0.11579287797212601, 0.017010565847158432");
  EXPECT_EQ(tail(DType::kFloat32, {.seed = kSeedLimit - 1}),
            "0.9973316192626953, 0.6773057579994202, 0.9236020445823669");
  EXPECT_EQ(tail(DType::kBfloat16, {.seed = 7}), "0.95703125, 0.11572265625, 0.0169677734375");
  EXPECT_EQ(tail(DType::kBfloat8B, {.seed = 7}), "0.953125, 0.1171875, 0.015625");
  EXPECT_EQ(tail(DType::kInt32, UniformData(-100, 100)), "-32, 18, -34");
  EXPECT_EQ(tail(DType::kFloat32, WholeData(-9, 9)), "-3, 1, -4");
  EXPECT_EQ(tail(DType::kFloat32, {DataKind::kNormal, 7}),
            "-0.306084007024765, -1.3946197032928467, -0.5071790218353271");
  EXPECT_EQ(tail(DType::kFloat32, {DataKind::kSpecial, 1}, 10),
            "1.9240490198135376, inf, -3.3895313892515355e+38");
  EXPECT_EQ(tail(DType::kUint16, {DataKind::kSpecial, 1}, 10), "1, 65534, 0");
  EXPECT_EQ(tail(DType::kBfloat16, {DataKind::kIndex}, 4353), "1090921693184, 1095216660480, 0");
  EXPECT_EQ(tail(DType::kBfloat4B, {DataKind::kIndex}, 8), "6, 7, 1");
  EXPECT_EQ(tail(DType::kUint8, {DataKind::kIndex}, 257), "254, 255, 0");
  EXPECT_EQ(SeedFromName("weights"), 1230441723);
}

}  // namespace
}  // namespace tilefuzz
