// Reads TTNN's tensors and memory configs. Each release and tool prints them its own way, some with
// brackets that do not balance, but all name the same fields: so fields are searched for by name.
#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/tensor/tile.h"
#include "core/text.h"
#include "corpus/import/value.h"

namespace tilefuzz::importing {
namespace {

bool IsWordPart(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// All that follows the first `key=` or `"key":`. Empty if there is none.
std::string_view After(std::string_view text, std::string_view key) {
  for (size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    if (at > 0 && IsWordPart(text[at - 1])) continue;
    const std::string_view rest = text.substr(at + key.size());
    if (rest.starts_with('=')) return Trimmed(rest.substr(1));
    if (rest.starts_with("\":")) return Trimmed(rest.substr(2));
  }
  return {};
}

std::string_view AfterFirstOf(std::string_view text, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const std::string_view rest = After(text, key); !rest.empty()) return rest;
  }
  return {};
}

// "tile" of `"Layout.TILE", ...` and of `Layout::TILE)`.
std::string LeadingWord(std::string_view text) {
  if (text.starts_with('"')) text.remove_prefix(1);
  const auto in_name = [](char c) { return IsWordPart(c) || c == '.' || c == ':'; };
  text = text.substr(0, std::ranges::find_if_not(text, in_name) - text.begin());
  return Lowered(text.substr(text.find_last_of(".:") + 1));
}

// The first `[1, 2]` or `{1, 2}`, read as a tensor's shape.
Value LeadingShape(std::string_view text) {
  const size_t open = text.find_first_of("[{");
  const size_t close = text.find_first_of("]}");
  if (close == std::string_view::npos || open > close) return TensorOfShape({});
  return TensorOfShape(ReadLiteral(text.substr(open, close - open + 1),
                                   [](std::string_view /*symbol*/) { return Value(); }));
}

// Reads four numbers per rectangle, with its corners in either order, up to the next field.
Grid LeadingGrid(std::string_view text) {
  std::vector<int> numbers;
  std::string_view key;
  while (!text.empty()) {
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, IsWordPart));
    text.remove_prefix(std::max<size_t>(word.size(), 1));
    if (word == "x" || word == "y") key = word;
    if (word.empty() || word == key || word == "start" || word == "end") continue;
    uint16_t number = 0;
    if (std::from_chars(word.data(), word.data() + word.size(), number).ec != std::errc()) break;
    if (text.starts_with(".0")) text.remove_prefix(2);
    const bool y_came_first = key == "x" && numbers.size() % 2 == 1;
    numbers.insert(numbers.end() - (y_came_first ? 1 : 0), number);
  }
  Grid grid;
  for (size_t i = 0; i < numbers.size() && numbers.size() % 4 == 0; i += 4) {
    const auto [x0, x1] = std::minmax(numbers[i], numbers[i + 2]);
    const auto [y0, y1] = std::minmax(numbers[i + 1], numbers[i + 3]);
    grid.push_back({x0, y0, x1, y1});
  }
  return grid;
}

Value WithShards(MemoryConfig memory, std::string_view spec) {
  const std::string word = LeadingWord(spec);
  if (spec.empty() || word == "null" || word == "none" || word == "nullopt") {
    return {MissingValue{"is sharded, but has no shard spec"}};
  }
  if (WordAfter(spec, "mode") == "logical") return {MissingValue{"has logical shards"}};
  // An ND spec may follow the plain one, so the nearer key is the right one.
  const Value shape =
      LeadingShape(std::ranges::max({After(spec, "shape"), After(spec, "shard_shape")}, {},
                                    [](std::string_view rest) { return rest.size(); }));
  const auto orientation = FromName<Orientation>(WordAfter(spec, "orientation"));
  memory.grid = LeadingGrid(After(spec, "grid"));
  if (shape.As<TensorSpec>() == nullptr || !orientation || memory.grid.empty()) {
    return {MissingValue{"has a shard spec that cannot be read"}};
  }
  memory.shard_shape = shape.As<TensorSpec>()->shape.dims();
  memory.orientation = *orientation;
  return {memory};
}

Value ReadMemory(std::string_view text) {
  const std::string buffer = WordAfter(text, "buffer_type");
  const std::string layout = WordAfter(text, "memory_layout");
  std::optional<Strategy> strategy = FromName<Strategy>(layout.substr(0, layout.find("_sharded")));
  const std::string from_nd = WordAfter(text, "created_with_nd_shard_spec");
  if (from_nd == "1" || from_nd == "true") strategy = Strategy::kNd;
  if (!strategy || (buffer != "dram" && !buffer.starts_with("l1"))) {
    return {MissingValue{Cat("is in an unknown memory, \"", buffer, " ", layout, '"')}};
  }
  const MemoryConfig memory = {buffer == "dram" ? Buffer::kDram : Buffer::kL1, *strategy};
  if (!memory.sharded()) return {memory};
  return WithShards(memory,
                    After(text, strategy == Strategy::kNd ? "nd_shard_spec" : "shard_spec"));
}

Layout LayoutOf(std::string_view text) {
  if (const auto layout = FromName<Layout>(WordAfter(text, "layout"))) return *layout;
  if (Contains(text, "RowMajorPageConfig")) return Layout::kRowMajor;
  if (Contains(text, "TilePageConfig")) return Layout::kTile;
  // Older tracer files have lost the page config's type, and only the alignment tells.
  const Value alignment = LeadingShape(After(text, "alignment"));
  const auto* known = alignment.As<TensorSpec>();
  const bool in_tiles = known == nullptr || (known->shape.height() % kTileSide == 0 &&
                                             known->shape.width() % kTileSide == 0);
  return in_tiles ? Layout::kTile : Layout::kRowMajor;
}

Value ReadTensor(std::string_view text) {
  Value shape = LeadingShape(AfterFirstOf(text, {"logical_shape", "original_shape", "shape"}));
  if (shape.As<MissingValue>() != nullptr) return shape;
  const std::string dtype = LeadingWord(AfterFirstOf(text, {"original_dtype", "dtype"}));
  const std::optional<DType> known_dtype = FromName<DType>(dtype);
  if (!known_dtype) return {MissingValue{Cat("has the unknown dtype \"", dtype, '"')}};
  const Value tile = LeadingShape(After(text, "tile_shape"));
  if (const auto* known = tile.As<TensorSpec>(); known && known->shape != Shape{32, 32}) {
    return {MissingValue{Cat("has tiles of ", known->shape)}};
  }
  TensorSpec spec = {shape.As<TensorSpec>()->shape, *known_dtype, LayoutOf(text)};
  const std::string storage = LeadingWord(AfterFirstOf(text, {"storage_type", "storage"}));
  if (Contains(storage, "host") || Contains(storage, "owned") || Contains(storage, "borrowed")) {
    spec.memory.buffer = Buffer::kHost;
    return {spec};
  }
  Value memory = ReadMemory(text);
  if (memory.As<MissingValue>() != nullptr) return memory;
  spec.memory = *memory.As<MemoryConfig>();
  return {spec};
}

Value ReadObject(std::string_view text) {
  if (text.starts_with("torch.Tensor") || Contains(text, "\"torch.Tensor\"")) {
    return {MissingValue{"is a torch tensor"}};
  }
  if (Contains(text, "ttnn.Tensor") || !After(text, "logical_shape").empty()) {
    return ReadTensor(text);
  }
  if (!After(text, "memory_layout").empty()) return ReadMemory(text);
  const std::string word = LeadingWord(text);
  if (const auto dtype = FromName<DType>(word)) return {*dtype};
  if (const auto layout = FromName<Layout>(word); layout && text.starts_with("Layout")) {
    return {*layout};
  }
  return {std::string(text)};
}

}  // namespace

Value ReadTtnnValue(std::string_view text) {
  if (text.starts_with("[ unsupported type")) return {MissingValue{"was not recorded by TTNN"}};
  return ReadLiteral(text, ReadObject);
}

std::string_view TextAfter(std::string_view text, std::string_view key) { return After(text, key); }

std::string WordAfter(std::string_view text, std::string_view key) {
  return LeadingWord(After(text, key));
}

}  // namespace tilefuzz::importing
