#include "generators/shrink/simpler.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/case/limits.h"
#include "generators/edits/case_checks.h"
#include "generators/shrink/shrink_passes.h"
#include "generators/shrink/simpler_ops.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

constexpr int64_t kCheapElementsInTiles = int64_t{1} << 18;
constexpr int64_t kFreeArgumentCost = 256;
constexpr int64_t kElementsPerArgument = 16;

// An empty tensor is a special one, so a dim of 0 counts as a little more than a dim of 1.
int64_t Volume(const Shape& shape) {
  Dims dims = shape.dims();
  std::ranges::replace(dims, 0, 1);
  return std::min(dims.Product(), kMaxElements);
}

// What running a case with values costs. Swapping two dims can make it 32 times as much.
int64_t ElementsInTiles(const Case& c, std::span<const TracedStep> traced) {
  if (c.shapes_only) return 0;
  int64_t elements = 0;
  for (const Input& tensor : c.tensors) elements += PaddedShapeOf({tensor.spec.shape}).elements();
  for (const TracedStep& step : traced) {
    if (step.inferred.ok()) elements += PaddedShapeOf({step.inferred->output.shape}).elements();
  }
  return elements;
}

// Of equal volumes, the one with its size in the last dims is simpler.
int64_t DimsCost(const Shape& shape) {
  int64_t cost = 0;
  for (int i = 0; i < shape.rank(); ++i) {
    cost += 100 + (shape[i] == 0 ? 10 : 0) + (shape[i] == 1 ? 0 : shape.rank() - i);
  }
  return cost;
}

int64_t MemoryCost(const MemoryConfig& memory) {
  constexpr int64_t kKindCost = int64_t{1} << 44;  // Outweighs any grid and shard.
  const int64_t kind = memory.sharded() ? 2 + 2 * static_cast<int>(memory.strategy) +
                                              (memory.buffer == Buffer::kL1 ? 0 : 1)
                                        : static_cast<int>(memory.buffer);
  int64_t cost = kind * kKindCost + (memory.shard_from ? kKindCost / 2 : 0);
  for (const CoreRange& range : memory.grid) cost += 1 + range.x0 + range.y0;
  for (const int64_t side : memory.shard_shape) cost += 1 + side;
  return cost + (CoreCount(memory.grid) << 32) + static_cast<int>(memory.orientation);
}

int64_t NumberCost(double number) {
  if (number == 0) return 0;
  if (!std::isfinite(number)) return 4;
  return number == 1 ? 1 : number == std::trunc(number) ? 2 : 3;
}

// A dim that is counted from the end costs more than any that is counted from the front.
int64_t IntegerCost(int64_t value) { return value < 0 ? 2 * kMaxRank - value : value; }

int64_t ArgCost(const ArgValue& value, const ArgSpec& arg) {
  if (arg.fallback == value) return 0;
  int64_t cost = 1;
  if (value == ArgValue(true)) ++cost;
  if (const auto* integer = std::get_if<int64_t>(&value)) cost += IntegerCost(*integer);
  if (const auto* number = std::get_if<double>(&value)) cost += NumberCost(*number);
  if (const auto* list = std::get_if<Dims>(&value)) {
    for (const int64_t entry : *list) cost += 1 + IntegerCost(entry);
  }
  if (const auto* pairs = std::get_if<Pairs>(&value)) {
    for (const auto& [before, after] : *pairs) cost += IntegerCost(before) + IntegerCost(after);
  }
  if (const auto* word = std::get_if<std::string>(&value)) {
    cost += std::ranges::find(arg.words, *word) - arg.words.begin();
  }
  return cost;
}

int64_t NameCost(const std::string& name) { return name.size() == 1 ? name[0] : 0; }

int64_t DataCost(const Input& tensor) {
  constexpr std::array kByKind = {/*uniform=*/20, /*normal=*/30,  /*constant=*/0,
                                  /*index=*/10,   /*special=*/40, /*values=*/50,
                                  /*spiked=*/35};
  const Data& data = tensor.data;
  return kByKind[static_cast<size_t>(data.kind)] + NumberCost(tensor.padding) +
         (data.kind == DataKind::kConstant && data.value != 1 ? 1 : 0) +
         (data.seeded() && data.seed != 0 ? 1 : 0);
}

Complexity ComplexityOf(const Case& c, std::span<const TracedStep> traced) {
  int64_t elements = 0, dims = 0, placement = 0, ops = 0, formats = 0, args = 0, data = 0;
  if (c.stale_memory) data += 1 + NumberCost(*c.stale_memory);
  for (const Input& tensor : c.tensors) {
    elements += Volume(tensor.spec.shape);
    dims += 1000 + DimsCost(tensor.spec.shape);
    placement += MemoryCost(tensor.spec.memory);
    formats += 2 * static_cast<int>(tensor.spec.dtype) + static_cast<int>(tensor.spec.layout);
    // A smaller input is simpler even where the output then grows by as much.
    data += DataCost(tensor) + Volume(tensor.spec.shape);
  }
  for (const TracedStep& step : traced) {
    // Only growth counts. Otherwise reducing all dims would be simpler than reducing one.
    if (!step.inferred.ok()) continue;
    elements +=
        std::max<int64_t>(Volume(step.inferred->output.shape) - Volume(step.call.shape(0)), 0);
  }
  for (size_t s = 0; s < c.steps.size(); ++s) {
    const Step& step = c.steps[s];
    const OpSpec* op = FindOp(step.op);
    ops += s < traced.size() ? OpComplexity(traced[s]) : OpComplexity(*op);
    for (const std::string& name : step.inputs) data += NameCost(name);
    for (size_t i = 0; i < step.output_count(); ++i) data += NameCost(step.OutputAt(i));
    if (step.preallocated) args += 1;
    if (step.memory) placement += 1 + MemoryCost(*step.memory);
    if (step.dtype) formats += 1 + 2 * static_cast<int>(*step.dtype);
    for (const ArgSpec& arg : op->args) {
      if (!step.args.Has(arg.name)) continue;
      const int64_t cost = ArgCost(step.args.Value(arg.name), arg);
      args += cost;
      // A tiny tensor with a padding of a million is no small case.
      elements += kElementsPerArgument * std::max<int64_t>(cost - kFreeArgumentCost, 0);
    }
  }
  return {std::ssize(c.steps),  ops, elements, dims, placement, formats, args, data,
          c.shapes_only ? 1 : 0};
}

std::vector<Edit> SimplerOps(const Case& c) { return CallsOfSimplerOps(c, OpNames()); }

// Those that gain most come first, since a slow target has few tries. FreshMemory takes only one.
constexpr std::array kPasses = {
    FreshMemory,      DropSteps,          DropInputs,    SimplerPlacements, ShrinkAllDims,
    DropAndMergeDims, ShrinkDims,         SmallerShards, SimplerArguments,  SimplerOps,
    SimplerFormats,   SimplerData,        ScanDims,      Transpose,         TradeSizes,
    OneLongDim,       CallsOnTinyTensors, EarlierLetters};

}  // namespace

Complexity ComplexityOf(const Case& c) { return ComplexityOf(c, Trace(c)); }

SimplerCases::SimplerCases(Case c, const Chip& chip, size_t first_pass)
    : case_(std::move(c)),
      chip_(&chip),
      complexity_(ComplexityOf(case_)),
      is_valid_(Validity(case_, chip).ok()),
      most_elements_in_tiles_(
          std::max(ElementsInTiles(case_, Trace(case_)), kCheapElementsInTiles)),
      first_pass_(first_pass) {}

size_t SimplerCases::pass() const { return (first_pass_ + passes_begun_ - 1) % kPasses.size(); }

bool SimplerCases::Admits(const Case& candidate) const {
  const std::vector<TracedStep> traced = Trace(candidate);
  return ComplexityOf(candidate, traced) < complexity_ &&
         ElementsInTiles(candidate, traced) <= most_elements_in_tiles_ &&
         (!is_valid_ || Validity(candidate, *chip_).ok());
}

std::optional<Case> SimplerCases::Next() {
  while (true) {
    if (!repaired_.empty()) {
      Case candidate = std::move(repaired_.back());
      repaired_.pop_back();
      if (Admits(candidate)) return candidate;
    } else if (!edits_.empty()) {
      repaired_ = ApplyWithEachRepair(case_, edits_.back());
      std::ranges::reverse(repaired_);
      edits_.pop_back();
    } else if (passes_begun_ < kPasses.size()) {
      ++passes_begun_;
      edits_ = kPasses[pass()](case_);
      std::erase_if(edits_, [](const Edit& edit) { return edit.empty(); });
      std::ranges::reverse(edits_);
    } else {
      return std::nullopt;
    }
  }
}

Case ShrinkWhile(Case c, const Chip& chip, const std::function<bool(const Case&)>& accepts,
                 const std::function<bool()>& stop) {
  SimplerCases candidates(c, chip);
  while (!stop()) {
    std::optional<Case> candidate = candidates.Next();
    if (!candidate) break;
    if (!accepts(*candidate)) continue;
    c = *std::move(candidate);
    candidates =
        SimplerCases(c, chip, candidates.pass());  // The passes before it have just failed.
  }
  return c;
}

}  // namespace tilefuzz
