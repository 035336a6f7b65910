#include "core/tensor/chip.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "absl/strings/numbers.h"
#include "core/file.h"
#include "core/json.h"

namespace tilefuzz {
namespace {

constexpr int kChipFormat = 1;
constexpr int kLargestGridSide = 64;
constexpr int64_t kSmallestL1Bytes = int64_t{1} << 20;  // Ops size their working space for this.
constexpr int64_t kLargestL1Bytes = int64_t{1} << 26;
constexpr int64_t kLargestDramBankBytes = int64_t{1} << 40;

Memory ReadMemory(const Field& field, int banks, int64_t most_bytes) {
  const int64_t bank_bytes = field["bank_bytes"].Integer(kSmallestL1Bytes, most_bytes);
  const Memory memory = {.banks = banks,
                         .bank_bytes = bank_bytes,
                         .first_address = field["first_address"].Integer(0, bank_bytes / 4),
                         .alignment = field["alignment"].Integer(4, 64)};
  if (!std::has_single_bit(static_cast<uint64_t>(memory.alignment))) {
    field["alignment"].Fail(Cat(memory.alignment, " is not a power of two"));
  }
  return memory;
}

std::vector<CoreCoord> ReadBankOrder(const Field& field, const Chip& chip) {
  std::vector<CoreCoord> all = CoresInOrder({chip.BankGrid(Buffer::kL1)}, Orientation::kRowMajor);
  if (!field.present()) return all;
  std::vector<CoreCoord> order;
  for (const Field& core : field.Items(all.size(), all.size())) {
    const std::vector<Field> xy = core.Items(2, 2);
    order.push_back({static_cast<int>(xy[0].Integer(0, chip.columns - 1)),
                     static_cast<int>(xy[1].Integer(0, chip.rows - 1))});
  }
  if (!std::ranges::is_permutation(order, all)) field.Fail("must name each core once");
  return order;
}

Chip ReadChip(const Field& root) {
  root.CheckFormat(kChipFormat);
  root.AllowKeys({"format", "name", "grid", "l1", "dram", "l1_bank_order"});
  root["l1"].AllowKeys({"bank_bytes", "first_address", "alignment"});
  root["dram"].AllowKeys({"banks", "bank_bytes", "first_address", "alignment"});
  const std::vector<Field> grid = root["grid"].Items(2, 2);
  Chip chip = {.name = root["name"].String(),
               .columns = static_cast<int>(grid[0].Integer(1, kLargestGridSide)),
               .rows = static_cast<int>(grid[1].Integer(1, kLargestGridSide))};
  chip.l1 = ReadMemory(root["l1"], chip.cores(), kLargestL1Bytes);
  const auto dram_banks = static_cast<int>(root["dram"]["banks"].Integer(1, kLargestGridSide));
  chip.dram = ReadMemory(root["dram"], dram_banks, kLargestDramBankBytes);
  chip.granularity = std::max(chip.l1.alignment, chip.dram.alignment);
  for (const char* memory : {"l1", "dram"}) {
    for (const char* key : {"bank_bytes", "first_address"}) {
      if (root[memory][key].Integer(0, kLargestDramBankBytes) % chip.granularity != 0) {
        root[memory][key].Fail(Cat("must be a multiple of ", chip.granularity));
      }
    }
  }
  chip.l1_bank_order = ReadBankOrder(root["l1_bank_order"], chip);
  return chip;
}

std::string NameWithGrid(std::string_view name, int columns, int rows) {
  return Cat(name, "_", columns, "x", rows);
}

// The chip that `name` stands for, if that is the name of `chip` followed by a grid.
std::optional<Chip> WithGridOfName(Chip chip, std::string_view name) {
  const std::string grid(name.substr(name.rfind('_') + 1));
  const size_t x = grid.find('x');
  const auto read = [](const std::string& digits, int& side) {
    return absl::SimpleAtoi(digits, &side) && side >= 1 && side <= kLargestGridSide;
  };
  int columns = 0;
  int rows = 0;
  if (!read(grid.substr(0, x), columns) || !read(grid.substr(x + 1), rows) ||
      name != NameWithGrid(chip.name, columns, rows)) {
    return std::nullopt;
  }
  chip.name = name;
  if (columns == chip.columns && rows == chip.rows) return chip;
  chip.columns = columns;
  chip.rows = rows;
  chip.l1.banks = chip.cores();
  chip.l1_bank_order = CoresInOrder({chip.BankGrid(Buffer::kL1)}, Orientation::kRowMajor);
  return chip;
}

}  // namespace

std::span<const Chip> BuiltInChips() {
  static const std::vector<Chip> chips = [] {
    std::vector<Chip> parsed;
    for (const char* text : {
#include "chips.inc"
         }) {
      parsed.push_back(ReadJson(text, ReadChip).value());
    }
    return parsed;
  }();
  return chips;
}

const Chip& DefaultChip() { return *std::ranges::find(BuiltInChips(), kDefaultChip, &Chip::name); }

absl::StatusOr<Chip> LoadChip(std::string_view name_or_path) {
  if (HasExtension(name_or_path, ".json")) {
    ASSIGN_OR_RETURN(const std::string text, ReadFile(name_or_path));
    absl::StatusOr<Chip> chip = ReadJson(text, ReadChip);
    if (!chip.ok()) return Within(name_or_path, chip.status());
    return chip;
  }
  std::vector<std::string_view> names;
  for (const Chip& chip : BuiltInChips()) {
    if (chip.name == name_or_path) return chip;
    names.push_back(chip.name);
  }
  for (const Chip& chip : BuiltInChips()) {
    if (std::optional<Chip> other = WithGridOfName(chip, name_or_path)) return *std::move(other);
  }
  return Invalid(NotOneOf(name_or_path, names));
}

std::string ChipNameOf(const DeviceFacts& device) {
  std::string name;
  for (const Chip& chip : BuiltInChips()) {
    if (!chip.name.starts_with(Cat(device.architecture, "_")) ||
        chip.dram.banks != device.dram_banks) {
      continue;
    }
    if (chip.columns == device.columns && chip.rows == device.rows) return chip.name;
    if (name.empty()) name = NameWithGrid(chip.name, device.columns, device.rows);
  }
  return name;
}

std::string CurrentChipName(std::string_view name, int format) {
  if (format == 1 && name == "blackhole_p150") return NameWithGrid(name, 13, 10);
  if (format == 1 && name == "wormhole_n300") return NameWithGrid(name, 8, 7);
  return std::string(name);
}

}  // namespace tilefuzz
