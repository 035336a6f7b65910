// Attention on the device model. A core streams the keys past each query, and rescales what it has
// summed whenever a larger score arrives.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "device_model/work_split.h"
#include "ops/shipped_plans/lines.h"
#include "ops/shipped_plans/plans.h"

namespace tilefuzz::shipped_plans {
namespace {

// A unit of work is a chunk of the output.
struct AttendArgs {
  LineOperand q;
  LineOperand k;
  LineOperand v;
  std::optional<LineOperand> mask;
  LineOperand y;
  RowChunks chunks;
  int64_t length;
  int64_t heads;
  int64_t heads_per_key;
  bool masks_each_batch;
  bool is_causal;
};

float Score(Core& core, const AttendArgs& args, int64_t query_row, int64_t key_row) {
  Chunk<float> query_chunk;
  Chunk<float> key_chunk;
  float score = 0;
  for (int64_t column = 0; column < args.q.width; column += RowChunks::kMostElements) {
    const std::span<float> query = ReadChunk(core, args.q, query_row, column, query_chunk);
    const std::span<float> key = ReadChunk(core, args.k, key_row, column, key_chunk);
    score = std::inner_product(query.begin(), query.end(), key.begin(), score);
  }
  return score / std::sqrt(static_cast<float>(args.q.width));
}

void Attend(Core& core, const AttendArgs& args, RowChunks::Chunk chunk, std::span<float> sums) {
  const int64_t head = FloorDiv(chunk.row, args.length);
  const int64_t query = chunk.row - head * args.length;
  const int64_t first_key = FloorDiv(head, args.heads_per_key) * args.length;
  const int64_t mask_row =
      (args.masks_each_batch ? FloorDiv(head, args.heads) : 0) * args.length + query;
  Chunk<float> mask;
  Chunk<float> value_chunk;
  float peak = -HUGE_VALF;
  float total = 0;
  std::ranges::fill(sums, 0);
  for (int64_t key = 0; key < (args.is_causal ? query + 1 : args.length); ++key) {
    const int64_t in_chunk = key % RowChunks::kMostElements;
    if (args.mask && in_chunk == 0) ReadChunk(core, *args.mask, mask_row, key, mask);
    const float score =
        Score(core, args, chunk.row, first_key + key) + (args.mask ? mask.at(in_chunk) : 0);
    const float new_peak = std::max(peak, score);
    const float kept = std::exp(peak - new_peak);
    const float weight = std::exp(score - new_peak);
    const std::span<float> values =
        ReadChunk(core, args.v, first_key + key, chunk.column, value_chunk);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = sums[i] * kept + weight * values[i];
    total = total * kept + weight;
    peak = new_peak;
  }
  // The padding of the keys, the values and the mask is all zero.
  if (args.mask && core.faults().on("attention-counts-padded-keys"))
    total += static_cast<float>(RoundUp(args.length, kTileSide) - args.length) * std::exp(-peak);
  for (float& sum : sums) sum /= total;
}

Kernel AttendToKeys(Core& core, const AttendArgs& args) {
  Chunk<float> sums;
  for (const int64_t unit : core.work()) {
    const RowChunks::Chunk chunk = args.chunks[unit];
    Attend(core, args, chunk, std::span(sums).first(chunk.elements));
    WriteChunk(core, args.y, chunk.row, chunk.column, std::span(sums).first(chunk.elements));
  }
  co_return;
}

void RequireFittingShapes(const DeviceCall& call) {
  for (const std::optional<Tensor>& input : call.inputs) {
    if (!input) continue;
    RequireFloat(*input);
    Require(input->shape().rank() == 4 && input->shape().elements() > 0,
            "each input must have rank 4, and elements");
  }
  const Shape& q = call.input(0).shape();
  const Shape& k = call.input(1).shape();
  Require(k == call.input(2).shape() && k == Shape{q[0], k[1], q[2], q[3]} && q[1] % k[1] == 0,
          "the keys and values do not fit the queries");
  if (!call.Has(3)) return;
  const Shape& mask = call.input(3).shape();
  Require(!call.args.Bool("is_causal"), "causal attention takes no mask");
  Require(mask == Shape{mask[0] == 1 ? 1 : q[0], 1, q[2], q[2]},
          "the mask does not fit the queries");
}

Tensor RunAttention(const DeviceCall& call) {
  RequireFittingShapes(call);
  Device& device = call.device;
  const Shape& shape = call.input(0).shape();
  Tensor output = device.Allocate(SpecLikeInput(call, shape, call.input(0).dtype()));
  const bool is_causal = call.args.Bool("is_causal");
  std::vector<Tensor> lines;
  Key key(is_causal);
  for (size_t i = 0; call.Has(i); ++i)
    key.Add(lines.emplace_back(LinesOf(device, call.input(i), 3, DType::kFloat32)).spec);

  const Tensor y = AllocateLines(device, output, 3, DType::kFloat32);
  Program program("attention.rows", key);
  const AttendArgs args = {
      .q = AddLineInput(program, lines[0]),
      .k = AddLineInput(program, lines[1]),
      .v = AddLineInput(program, lines[2]),
      .mask = call.Has(3) ? std::optional(AddLineInput(program, lines[3])) : std::nullopt,
      .y = AddLineOutput(program, y),
      .chunks = RowChunks::Of(shape),
      .length = shape[2],
      .heads = shape[1],
      .heads_per_key = shape[1] / lines[1].shape()[1],
      .masks_each_batch = call.Has(3) && lines[3].shape()[0] > 1,
      .is_causal = is_causal};
  program.AddKernel(AttendToKeys, args);
  program.SetWork(SplitEvenly(device.chip(), args.chunks.units()));
  device.Launch(std::move(program));
  StoreLines(device, y, 3, output);
  return output;
}

}  // namespace

DeviceFamily AttentionPlans() {
  return {{{"scaled_dot_product_attention", RunAttention}}, {"attention.rows"}};
}

}  // namespace tilefuzz::shipped_plans
