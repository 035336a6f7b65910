// The device model against what TTNN 0.59.0 did. golden/README.md describes the rows.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "absl/strings/escaping.h"
#include "core/case/spec_json.h"
#include "core/file.h"
#include "core/tensor/number_format.h"
#include "core/tensor/placement_rules.h"
#include "core/tensor/tile.h"
#include "device_model/host_transfer.h"

namespace tilefuzz {
namespace {

using ::testing::HasSubstr;

// With the first addresses of the release that was recorded.
const Chip& RecordedChip() {
  static const Chip recorded = [] {
    Chip chip = DefaultChip();
    chip.l1.first_address = 97248;
    chip.dram.first_address = 32;
    return chip;
  }();
  return recorded;
}

// Returns how many rows there were.
int ForEachRow(std::string_view name, const std::function<void(const Field&)>& check) {
  const std::string path = Cat("device_model/golden/", name, ".jsonl");
  std::istringstream lines(ReadFile(path).value());
  int rows = 0;
  for (std::string line; std::getline(lines, line);) {
    SCOPED_TRACE(Cat(path, ":", ++rows));
    EXPECT_EQ(VisitJson(line, check), absl::OkStatus());
  }
  return rows;
}

int64_t Int(const Field& field) { return field.Integer(-1, int64_t{1} << 40); }
int SmallInt(const Field& field) { return static_cast<int>(Int(field)); }

Grid ReadGrid(const Field& field) {
  Grid grid;
  for (const Field& range : field.Items()) {
    const std::vector<Field> at = range.Items(4, 4);
    grid.push_back({SmallInt(at[0]), SmallInt(at[1]), SmallInt(at[2]), SmallInt(at[3])});
  }
  return grid;
}

HostTensor Counting(const Shape& shape, DType dtype) {
  return MakeTensor(shape, dtype, {.kind = DataKind::kIndex});
}

Bytes Page(const Tensor& tensor, int64_t page) {
  return tensor.allocation->ForReading(tensor.allocation->map()->Locate(page),
                                       tensor.page_grid().page_bytes);
}

TEST(Golden, PaddedShapes) {
  const auto check = [](const Field& row) {
    for (const Buffer buffer : {Buffer::kDram, Buffer::kL1}) {
      Device device(RecordedChip());
      const TensorSpec spec = {
          ReadShape(row["shape"]), DType::kBfloat16, row["layout"].Enum<Layout>(), {buffer}};
      const Tensor tensor = Upload(device, spec, Counting(spec.shape, spec.dtype));
      EXPECT_EQ(tensor.shape(), ReadShape(row["logical"]));
      EXPECT_EQ(tensor.padded_shape().dims(), ReadSizes(row["padded"]));
      EXPECT_EQ(Download(tensor).shape(), ReadShape(row["to_torch"]));
      EXPECT_EQ(tensor.page_grid().pages(), Int(row["pages"]));
      EXPECT_EQ(tensor.allocation->bytes_per_bank(), Int(row[Cat(buffer, "_bytes_per_bank")]));
      if (spec.shape.elements() == 0) continue;
      EXPECT_EQ(tensor.page_grid().page_bytes, Int(row["page_bytes"]));
    }
  };
  EXPECT_EQ(ForEachRow("padded_shapes", check), 300);
}

// What the device model's message says for each reason.
std::string MessageFor(const Field& reason) {
  const std::map<std::string, std::string> messages = {
      {"not_divisible", "do not divide"},
      {"rank_below_2", "needs a rank of 2"},
      {"range_set_needs_shard_shape", "needs a grid of one rectangle"},
      {"grid_pair_needs_shard_shape", "needs a grid of one rectangle"},
      {"shard_not_tile_multiple", "is not whole tiles"},
      {"height_shard_width_mismatch", "must span the physical width"},
      {"width_shard_height_mismatch", "must span the physical height"},
      {"more_shards_than_cores", "more shards than cores"},
      {"block_grid_not_one_rectangle", "a block grid must be one rectangle"},
      {"block_too_many_shard_rows", "more rows of shards"},
      {"block_too_many_shard_columns", "more columns of shards"},
      {"more_cores_than_banks", "more cores than banks"},
      {"out_of_memory", "out of memory"}};
  return messages.at(reason.String());
}

Grid ReadCoreGrid(const Field& field) {
  if (field["ranges"].present()) return ReadGrid(field["ranges"]);
  if (!field["pair"].present()) return {{0, 0, SmallInt(field["x"]) - 1, SmallInt(field["y"]) - 1}};
  const std::vector<Field> pair = field["pair"].Items(2, 2);
  const int extra_row = SmallInt(pair[0]["y"]);
  return {ReadCoreGrid(pair[0])[0], {0, extra_row, SmallInt(pair[1]["x"]) - 1, extra_row}};
}

MemoryConfig ReadShardArguments(const Field& row) {
  MemoryConfig memory = {Buffer::kL1, row["strategy"].Enum<Strategy>(),
                         ReadCoreGrid(row["core_grid"])};
  if (row["orientation"].present()) memory.orientation = row["orientation"].Enum<Orientation>();
  memory.shard_from =
      row["as_shard_shape"].Bool() ? ShardFrom::kHeightAndWidth : ShardFrom::kDivide;
  return memory;
}

void CheckAllocation(const TensorSpec& spec, const Field& recorded) {
  const bool is_valid = recorded["ok"].Bool() || recorded["reason"].String() == "out_of_memory";
  const absl::Status checked = CheckPlacement(spec, DefaultChip());
  EXPECT_EQ(checked.ok(), is_valid);
  Device device(RecordedChip());
  if (!recorded["ok"].Bool()) {
    const auto names_reason = HasSubstr(MessageFor(recorded["reason"]));
    EXPECT_THAT([&] { device.Allocate(spec); }, testing::ThrowsMessage<DeviceError>(names_reason));
    if (is_valid) return;
    EXPECT_THAT(MessageOf(checked), names_reason);
    return;
  }
  const Tensor tensor = device.Allocate(spec);
  EXPECT_EQ(tensor.padded_shape().dims(), ReadSizes(recorded["padded"]));
  EXPECT_EQ(tensor.allocation->address(), Int(recorded["address"]));
  EXPECT_EQ(tensor.allocation->bytes_per_bank(), Int(recorded["l1_bytes_per_bank"]));
}

TEST(Golden, ShardConfigs) {
  std::map<std::string, int> counts;
  const auto check = [&](const Field& row) {
    const MemoryConfig asked = ReadShardArguments(row);
    const Shape shape = ReadShape(row["shape"]);
    const absl::StatusOr<MemoryConfig> memory = ResolveShardShape(asked, shape);
    if (row["result"].is_object()) {
      ++counts["accepted"];
      ASSERT_EQ(memory.status(), absl::OkStatus());
      EXPECT_EQ(memory->grid, ReadGrid(row["result"]["grid"]));
      EXPECT_EQ(memory->shard_shape, ReadSizes(row["result"]["shard_shape"]));
      EXPECT_EQ(memory->orientation, row["result"]["orientation"].Enum<Orientation>());
      for (const Layout layout : {Layout::kTile, Layout::kRowMajor}) {
        CheckAllocation({ReadShape(row["tensor_shape"]), DType::kBfloat16, layout, *memory},
                        row["allocate"][Cat(layout)]);
      }
    } else if (row["core_grid"]["ranges"].present() && asked.grid.size() == 1) {
      ++counts["rejected for its Python type"];
      EXPECT_TRUE(memory.ok()
                      ? memory->shard_shape.Product() * CoreCount(asked.grid) == shape.elements()
                      : MessageOf(memory.status()).find("do not divide") != std::string::npos);
    } else {
      ++counts["rejected"];
      EXPECT_THAT(MessageOf(memory.status()), HasSubstr(MessageFor(row["reason"])));
    }
  };
  EXPECT_EQ(ForEachRow("shard_configs", check), 500);
  EXPECT_EQ(counts,
            (std::map<std::string, int>{
                {"accepted", 457}, {"rejected", 32}, {"rejected for its Python type", 11}}));
}

void CheckStoredOrder(const Field& row, const std::vector<int64_t>& order) {
  Device device(RecordedChip());
  const TensorSpec spec = {ReadShape(row["shape"]), DType::kInt32};
  const Tensor tensor = Upload(device, spec, Counting(spec.shape, spec.dtype), /*padding=*/-1);
  EXPECT_EQ(tensor.padded_shape().dims(), ReadSizes(row["padded"]));
  std::vector<int32_t> stored(tensor.padded_shape().elements());
  for (int64_t page = 0; page < tensor.page_grid().pages(); ++page) {
    std::memcpy(&stored[page * kTileElements], Page(tensor, page).data(), TileBytes(spec.dtype));
  }
  EXPECT_EQ(std::vector<int64_t>(stored.begin(), stored.end()), order);
}

// Each face is stored row by row, as in the device model.
void CheckOrderInsideFaces(const Field& row, const std::vector<int64_t>& order) {
  const Shape shape = ReadShape(row["shape"]);
  const int64_t face_height = std::min(ReadSizes(row["tile"])[0], kFaceSide);
  const auto position = [&](int64_t index) { return std::ranges::find(order, index); };
  for (int64_t i = 0; i < shape.elements(); ++i) {
    const int64_t y = i / shape.width() % shape.height() % face_height;
    const int64_t x = i % shape.width() % kFaceSide;
    ASSERT_EQ(position(i) - position(i - y * shape.width() - x), y * kFaceSide + x);
  }
}

TEST(Golden, TileOrder) {
  int full_tiles = 0;
  const auto check = [&](const Field& row) {
    std::vector<int64_t> order;
    for (const Field& index : row["order"].Items()) order.push_back(Int(index));
    const bool is_full = ReadSizes(row["tile"]) == Dims{kTileSide, kTileSide};
    full_tiles += is_full ? 1 : 0;
    (is_full ? CheckStoredOrder : CheckOrderInsideFaces)(row, order);
  };
  EXPECT_EQ(ForEachRow("tile_order", check), 41);
  EXPECT_EQ(full_tiles, 31);
}

using Block = std::array<uint32_t, kBlockSize>;
constexpr uint32_t kQuietBit = 0x400000;

Block ReadBlock(const Field& field) {
  Block block;
  std::ranges::transform(field.Items(kBlockSize, kBlockSize), block.begin(),
                         [](const Field& hex) { return std::stoul(hex.String(), nullptr, 16); });
  return block;
}

bool IsNan(uint32_t bits) { return (bits & 0x7fffffff) > 0x7f800000; }

Block WithOneNan(Block block) {
  std::ranges::replace_if(block, IsNan, 0x7fc00000);
  return block;
}

template <typename Values>
Block BitsOf(const Values& values) {
  Block block;
  for (int i = 0; i < kBlockSize; ++i) block[i] = std::bit_cast<uint32_t, float>(values[i]);
  return block;
}

void CheckPacking(const Field& row, DType dtype) {
  Tile<float> tile{};
  std::memcpy(tile.data(), ReadBlock(row["in"]).data(), sizeof(Block));
  std::string bytes(TileBytes(dtype), 0);
  PackTile(dtype, tile, reinterpret_cast<std::byte*>(bytes.data()));
  UnpackTile(dtype, reinterpret_cast<const std::byte*>(bytes.data()), tile);
  const Block recorded = ReadBlock(row[Cat(dtype)]);
  if (!IsBlockFloat(dtype)) {
    EXPECT_EQ(WithOneNan(BitsOf(tile)), WithOneNan(recorded));
    return;
  }
  EXPECT_EQ(BitsOf(tile), recorded);
  EXPECT_EQ(static_cast<uint8_t>(bytes[0]), Int(row[Cat(dtype, "_exponent")]));
  const std::string codes =
      bytes.substr(kTileElements / kBlockSize, kBlockSize * (MagnitudeBits(dtype) + 1) / 8);
  EXPECT_EQ(absl::BytesToHexString(codes), row[Cat(dtype, "_bytes")].String());
}

void CheckRoundTrip(const Field& row, DType dtype) {
  HostTensor host = {{kBlockSize}};
  for (const uint32_t bits : ReadBlock(row["in"]))
    host.values.push_back(std::bit_cast<float>(bits));
  const Block recorded = WithOneNan(ReadBlock(row[Cat(dtype)]));
  Quantize(dtype, host);
  EXPECT_EQ(WithOneNan(BitsOf(host.values)), recorded);
  Device device(RecordedChip());
  EXPECT_EQ(
      WithOneNan(BitsOf(Download(Upload(device, {host.shape, dtype}, host)).unpacked().values)),
      recorded);
}

TEST(Golden, NumberFormats) {
  int round_trips = 0;
  const auto check = [&](const Field& row) {
    const Block in = ReadBlock(row["in"]);
    const bool signals =
        std::ranges::any_of(in, [](uint32_t bits) { return IsNan(bits) && !(bits & kQuietBit); });
    round_trips += signals ? 0 : 1;
    for (const DType dtype : {DType::kBfloat16, DType::kBfloat8B, DType::kBfloat4B}) {
      CheckPacking(row, dtype);
      if (!signals) CheckRoundTrip(row, dtype);
    }
    const Block truncated = ReadBlock(row["bfloat16_from_list"]);
    for (int i = 0; i < kBlockSize; ++i) {
      if (IsNan(in[i])) continue;
      EXPECT_EQ(TruncateToBfloat16(std::bit_cast<float>(in[i])), truncated[i] >> 16);
    }
  };
  EXPECT_EQ(ForEachRow("number_formats", check), 682);
  EXPECT_EQ(round_trips, 673);
}

TensorSpec ReadPlacedSpec(const Field& row) {
  MemoryConfig memory = {row["buffer"].Enum<Buffer>(), row["memory_layout"].Enum<Strategy>()};
  if (memory.sharded()) {
    memory.grid = ReadGrid(row["grid"]);
    memory.shard_shape = ReadSizes(row["shard_shape"]);
    memory.orientation = row["orientation"].Enum<Orientation>();
  }
  return {ReadShape(row["shape"]), row["dtype"].Enum<DType>(), row["layout"].Enum<Layout>(),
          memory};
}

TEST(Golden, PagePlacement) {
  const auto check = [](const Field& row) {
    Device device(RecordedChip());
    const TensorSpec spec = ReadPlacedSpec(row);
    const HostTensor values = Counting(spec.shape, spec.dtype);
    const Tensor tensor = Upload(device, spec, values);
    EXPECT_EQ(tensor.padded_shape().dims(), ReadSizes(row["padded"]));
    EXPECT_EQ(tensor.page_grid().page_bytes, Int(row["page_bytes"]));
    EXPECT_EQ(tensor.allocation->address(), Int(row["address"]));
    EXPECT_EQ(tensor.allocation->bytes_per_bank(), Int(row["bytes_per_bank"]));
    EXPECT_TRUE(Download(tensor).unpacked().values == values.values);
    const std::vector<Field> pages = row["pages"].Items();
    ASSERT_EQ(tensor.page_grid().pages(), std::ssize(pages));
    const int columns = device.chip().columns;
    for (int64_t page = 0; page < std::ssize(pages); ++page) {
      const auto [bank, offset] = tensor.allocation->map()->Locate(page);
      const Dims located = spec.memory.buffer == Buffer::kL1
                               ? Dims{bank % columns, bank / columns, offset}
                               : Dims{bank, offset};
      ASSERT_EQ(located, ReadSizes(pages[page])) << "page " << page;
    }
  };
  EXPECT_EQ(ForEachRow("page_placement", check), 489);
}

// L1_SMALL was the top of each L1, and taken away from ordinary L1.
Chip ChipForTrace(std::string_view buffer) {
  constexpr int64_t kL1SmallBytes = 32768;
  Chip chip = RecordedChip();
  (buffer == "l1_small" ? chip.l1.first_address : chip.l1.bank_bytes) =
      chip.l1.bank_bytes - kL1SmallBytes;
  return chip;
}

// A row of uint8 is a page of any size.
TensorSpec ReadTracedSpec(const Field& row) {
  const Shape shape = {Int(row["pages"]), Int(row["page_bytes"])};
  MemoryConfig memory = {row["buffer"].String() == "dram" ? Buffer::kDram : Buffer::kL1};
  if (row["cores"].present()) {
    memory.strategy = Strategy::kHeight;
    memory.grid = FirstCores(SmallInt(row["cores"]), DefaultChip().columns);
    memory.shard_shape = {CeilDiv(shape[0], Int(row["cores"])), shape[1]};
  }
  return {shape, DType::kUint8, Layout::kRowMajor, memory};
}

TEST(Golden, AllocatorTrace) {
  struct Replay {
    explicit Replay(std::string_view buffer) : chip(ChipForTrace(buffer)), device(chip) {}

    Chip chip;
    Device device;
    std::map<int64_t, Tensor> live;
  };
  std::map<int64_t, Replay> traces;
  const auto check = [&](const Field& row) {
    Replay& replay = traces.try_emplace(Int(row["trace"]), row["buffer"].String()).first->second;
    if (row["free"].present()) {
      EXPECT_EQ(replay.live.erase(Int(row["free"])), 1);
    } else if (row["rejected"].present()) {
      EXPECT_THAT([&] { replay.device.Allocate(ReadTracedSpec(row)); },
                  testing::ThrowsMessage<DeviceError>(HasSubstr(MessageFor(row["rejected"]))));
    } else {
      const Tensor tensor = replay.device.Allocate(ReadTracedSpec(row));
      EXPECT_EQ(tensor.allocation->address(), Int(row["address"]));
      replay.live.emplace(Int(row["allocate"]), tensor);
    }
  };
  EXPECT_EQ(ForEachRow("allocator_trace", check), 1080);
  EXPECT_EQ(traces.size(), 9);
}

}  // namespace
}  // namespace tilefuzz
