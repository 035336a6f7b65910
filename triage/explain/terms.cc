#include "triage/explain/terms.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/strings/str_replace.h"
#include "features/arg_features.h"
#include "features/tensor_features.h"
#include "features/window_features.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostInputs = 3;

struct Entry {
  std::string_view text;  // A $ stands for the tensor's prefix.
  double cost;
  Unit unit = Unit::kNone;
};

constexpr auto kOfEveryTensor = std::to_array<Entry>({
    {"$layout", 1},
    {"$dtype", 1},
    {"$integer", 1.05},
    {"$block_float", 1.05},
    {"$element_bytes", 1.3, Unit::kBytes},
    {"$rank", 1, Unit::kDims},
    {"$h", 1, Unit::kLength},
    {"$w", 1, Unit::kLength},
    {"$shape[0]", 1.25, Unit::kLength},
    {"$shape[1]", 1.35, Unit::kLength},
    {"$shape[-3]", 1.3, Unit::kLength},
    {"$batch", 1.15, Unit::kVolume},
    {"$rows", 1.2, Unit::kVolume},
    {"$elements", 1.15, Unit::kVolume},
    {"$empty", 1.1},
    {"$tile_aligned", 1.2},
    {"$row_bytes", 1.3, Unit::kBytes},
    {"$tiled_bytes", 1.4},
    {"$pages", 1.3, Unit::kCores},
    {"$page_bytes", 1.3, Unit::kBytes},
    {"$buffer", 1},
    {"$strategy", 1},
    {"$local_shards", 1.15},
    {"$orientation", 1.05},
    {"$cores", 1.15, Unit::kCores},
    {"$shards", 1.2, Unit::kCores},
    {"$spare_cores", 1.2},
    {"$surplus_shards", 1.2},
    {"$uneven", 1.15},
    {"$shard_h", 1.25, Unit::kLength},
    {"$shard_w", 1.25, Unit::kLength},
    {"$shard_row_bytes", 1.45, Unit::kBytes},
    {"$shard_rank", 1.25, Unit::kDims},
    {"$shard_pages", 1.3},
    {"$shards_down", 1.3, Unit::kCores},
    {"$shards_across", 1.3, Unit::kCores},
    {"$grid_h", 1.35, Unit::kCores},
    {"$grid_w", 1.35, Unit::kCores},
    {"$grid_at_origin", 1.25},
    {"$last_column", 1.35},
    {"$last_row", 1.35},
});

constexpr auto kOfInputData = std::to_array<Entry>({
    {"$data", 1.15},
    {"$dirty_padding", 1.1},
    {"$padding", 1.3},
    {"$zeros == 0", 1.35},
    {"$zeros > 0", 1.35},
    {"$non_finite == 0", 1.15},
    {"$non_finite > 0", 1.15},
    {"$all_negative", 1.15},
    {"$all_positive", 1.15},
});

constexpr auto kOfAllData = std::to_array<Entry>({
    {"out.negatives == 0", 1.45},
    {"out.negatives > 0", 1.45},
    {"largest_value", 1.3},
    {"finite_data", 1.05},
    {"stale_memory", 1.1},
});

constexpr auto kOfTheStep = std::to_array<Entry>({
    {"h * w", 1.4, Unit::kVolume},
    {"h + w", 1.5, Unit::kSum},
    {"h - w", 1.55},
    {"w - h", 1.55},
    {"h / w", 1.7},
    {"w / h", 1.7},
    {"(h + 31) / 32", 1.6, Unit::kCores},
    {"(w + 31) / 32", 1.6, Unit::kCores},
    {"shape[2]", 1.45, Unit::kLength},
    {"shape[-4]", 1.45, Unit::kLength},
    {"bytes", 1.3, Unit::kBytes},
    {"in1.h * in1.w", 1.4, Unit::kVolume},
    {"shard_h * shard_w", 1.45, Unit::kVolume},
    {"tiled_inputs", 1.25},
    {"sharded_inputs", 1.25},
    {"uses_l1", 1.15},
    {"out.w * element_bytes", 1.45, Unit::kBytes},
    {"out.elements * element_bytes", 1.5},
    {"tiled_bytes + out.tiled_bytes", 1.55},
    {"l1_bytes", 1.3},
    {"expands", 1.15},
    {"keeps_memory", 1.15},
    {"keeps_shards", 1.2},
    {"open_shards", 1.1},
    {"tiles", 1.3, Unit::kCores},
    {"has(out.dtype)", 1.1},
    {"has(out.buffer)", 1.15},
    {"keeps_dtype", 1.15},
    {"out.dtype == dtype", 1.3},
    {"out.buffer == buffer", 1.4},
    {"out.strategy == strategy", 1.4},
    {"out.dtype != dtype", 1.3},
    {"out.buffer != buffer", 1.4},
    {"out.strategy != strategy", 1.4},
    {"inputs", 1},
    {"broadcast", 1.05},
    {"same_batch", 1.2},
    {"same_dtype", 1.1},
    {"same_layout", 1.1},
    {"same_memory", 1.1},
    {"dim_size", 1.2, Unit::kVolume},
    {"dim_padded", 1.25},
    {"dim_bytes", 1.3},
    {"sum_length", 1.3, Unit::kVolume},
    {"configs", 1.05},
    {"valid", 1},
    {"shapes_only", 1.1},
    {"steps", 1},
});

// A conv or a pool has these in place of the terms that name a dim by its position.
constexpr auto kOfImages = std::to_array<Entry>({
    {"channels", 1, Unit::kLength},
    {"out_channels", 1.05, Unit::kLength},
    {"images", 1.1, Unit::kLength},
    {"image_h", 1.1, Unit::kLength},
    {"image_w", 1.1, Unit::kLength},
    {"kernel_h", 1.05, Unit::kLength},
    {"kernel_w", 1.05, Unit::kLength},
    {"out_image_h", 1.25, Unit::kLength},
    {"out_image_w", 1.25, Unit::kLength},
    {"kernel_h * kernel_w", 1.15, Unit::kVolume},
    {"out_pixels", 1.2, Unit::kVolume},
    {"image_h * image_w", 1.3, Unit::kVolume},
    {"pointwise", 1.05},
    {"is_matmul", 1.15},
    {"partial_window", 1.1},
});

// `padded_w < 32` would be an obscure way to say `layout == row_major && w < 32`.
constexpr auto kOnlyInRelations = std::to_array<Entry>({
    {"padded_h", 1.3, Unit::kLength},
    {"padded_w", 1.3, Unit::kLength},
    {"2 * h", 1.6, Unit::kLength},
    {"2 * w", 1.6, Unit::kLength},
    {"h % 32", 1.4, Unit::kLanes},
    {"w % 32", 1.4, Unit::kLanes},
});

class TermList {
 public:
  void Add(std::string_view text, double cost, Unit unit = Unit::kNone) {
    terms_.push_back({ParseTerm(text).value(), cost, unit, "", std::string(text)});
  }

  void AddAll(std::span<const Entry> entries, const std::string& prefix, double surcharge) {
    for (const Entry& entry : entries) {
      Add(absl::StrReplaceAll(std::string(entry.text), {{"$", prefix}}), entry.cost + surcharge,
          entry.unit);
      terms_.back().tensor = prefix;
      terms_.back().feature = absl::StrReplaceAll(std::string(entry.text), {{"$", ""}});
    }
  }

  void AddOwn(const Entry& entry) {
    Add(entry.text, entry.cost, entry.unit);
    terms_.back().is_ops_own = entry.unit == Unit::kLength;
  }

  void AddForRelations(const Entry& entry) {
    Add(entry.text, entry.cost, entry.unit);
    terms_.back().only_in_relations = true;
  }

  void AddArgument(const OpSpec& op, const ArgSpec& arg) {
    const std::string name = FeatureOfArgument(op, arg);
    if (arg.fallback == kMayBeAbsent) Add(Cat("has(", name, ")"), 1.1);
    switch (arg.kind) {
      case ArgKind::kBool:
      case ArgKind::kNumber:
      case ArgKind::kWord:
        return Add(name, 1);
      case ArgKind::kInt:
        return Add(name, 1.05, Unit::kLength);
      case ArgKind::kAxis:
      case ArgKind::kNewAxis:
        Add(name, 1, Unit::kDims);
        AddComparison(name, "rank - 1", 1.15);
        return AddComparison(name, "rank - 2", 1.2);
      case ArgKind::kAxes:
        return AddAxes(name);
      default:
        return AddList(name, arg.length);
    }
  }

  std::vector<Term> Take() { return std::move(terms_); }

 private:
  void AddComparison(const std::string& left, std::string_view right, double cost) {
    Add(Cat(left, " == ", right), cost);
    Add(Cat(left, " != ", right), cost + 0.02);
  }

  void AddAxes(const std::string& name) {
    Add(Cat("len(", name, ")"), 1.15, Unit::kDims);
    for (const char* axis : {"rank - 1", "rank - 2", "0", "1", "2", "rank - 3"}) {
      Add(Cat(axis, " in ", name), 1.15);
    }
    for (const int i : {0, 1, -1, -2}) Add(Cat(name, "[", i, "]"), 1.35, Unit::kDims);
    AddComparison(Cat(name, "[-1]"), "rank - 1", 1.4);
    AddComparison(Cat(name, "[-1]"), "rank - 2", 1.4);
    AddComparison(Cat(name, "[-2]"), "rank - 1", 1.4);
  }

  void AddList(const std::string& name, int length) {
    if (length == 0) Add(Cat("len(", name, ")"), 1.25, Unit::kDims);
    const std::vector<int> entries =
        length == 0 ? std::vector{-1, -2, 0, 1, -3, -4} : std::vector{0, 1};
    for (const int i : entries) Add(Cat(name, "[", i, "]"), 1.15, Unit::kLength);
    if (length != 2) return;
    Add(Cat(name, "[0] * ", name, "[1]"), 1.5, Unit::kVolume);
    for (const char* pair : {"[0, 0]", "[1, 1]"}) AddComparison(name, pair, 1.25);
  }

  std::vector<Term> terms_;
};

// Whether it speaks of `h`, `w`, `batch` or `shape[i]`, of any tensor.
bool NamesDimByPosition(const Term& term) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"h", "w", "batch", "shape", "padded_h", "padded_w"});
  return std::ranges::any_of(term.expression.Variables(), [&](const Variable* variable) {
    std::string_view name = variable->name;
    for (const std::string_view prefix : {"in1.", "in2.", "out."}) {
      if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    return std::ranges::count(kNames, name) > 0;
  });
}

}  // namespace

double CostOfPairing(const Term& term, const Term& other) {
  if (term.tensor == other.tensor) return other.cost - (other.tensor.empty() ? 0 : 0.08);
  return other.cost + (term.feature == other.feature ? 0 : 0.15);
}

std::vector<Term> TermsFor(const OpSpec& op, bool has_data) {
  TermList terms;
  const size_t inputs = op.variadic ? kMostInputs : std::min(op.inputs.size(), kMostInputs);
  for (size_t i = 0; i < inputs; ++i) {
    const std::string prefix = InputPrefix(i);
    terms.AddAll(kOfEveryTensor, prefix, i == 0 ? 0 : 0.08);
    if (has_data) terms.AddAll(kOfInputData, prefix, i == 0 ? 0 : 0.08);
  }
  terms.AddAll(kOfEveryTensor, "out.", 0.1);
  terms.AddAll(kOfTheStep, "", 0);
  if (has_data) terms.AddAll(kOfAllData, "", 0);
  for (const Entry& entry : kOnlyInRelations) terms.AddForRelations(entry);
  for (const ArgSpec& arg : op.args) terms.AddArgument(op, arg);
  const std::vector<std::string> sizes = SizeFeaturesOf(op);
  for (const std::string& size : sizes) terms.AddOwn({size, 0.98, Unit::kLength});
  for (const Entry& entry : TakesImages(op) ? kOfImages : std::span<const Entry>())
    terms.AddOwn(entry);
  if (!op.into.empty()) terms.Add("preallocated", 1.05);
  std::vector<Term> sorted = terms.Take();
  // In an op on images, a reader would take `h` and `w` for the sides of the image.
  if (TakesImages(op) || std::ranges::count(sizes, "size.w") > 0)
    std::erase_if(sorted, NamesDimByPosition);
  std::ranges::stable_sort(sorted, {}, &Term::cost);
  return sorted;
}

double ReadTerm(const Term& term, const StepView& step) {
  if (term.kind() == ValueKind::kCondition) return Holds(term.expression, step) ? 1 : 0;
  const MaybeValue value = Evaluate(term.expression, step);
  if (!value) return std::numeric_limits<double>::quiet_NaN();
  if (const auto* number = std::get_if<double>(&*value)) return *number;
  const std::vector<std::string_view>& words = term.expression.type().words;
  return static_cast<double>(std::ranges::find(words, std::get<std::string_view>(*value)) -
                             words.begin());
}

}  // namespace tilefuzz
