// split on the device model: a slice for each piece.
#include <algorithm>

#include "ops/shipped_plans/plans.h"

namespace tilefuzz::shipped_plans {
namespace {

std::vector<Tensor> RunSplit(const DeviceCall& call) {
  const Tensor& x = call.input(0);
  const int rank = x.shape().rank();
  const int dim = DimFromFront(call.args.Int("dim"), rank);
  const int64_t piece = call.args.Int("split_size");
  Require(rank > 0 && piece > 0 && piece < x.shape()[dim] && x.shape()[dim] <= 2 * piece,
          "the model splits a tensor only in two");
  std::vector<Tensor> pieces;
  for (const int64_t start : {int64_t{0}, piece}) {
    Dims begin = Dims::Filled(rank, 0);
    Dims end = x.shape().dims();
    begin[dim] = start;
    end[dim] = std::min(start + piece, end[dim]);
    DeviceCall slice = {call.device, {x}, {}, call.memory, start == 0 ? call.dtype : std::nullopt};
    slice.args.map() = {{"begin", begin}, {"end", end}, {"step", Dims::Filled(rank, 1)}};
    Tensor& output = pieces.emplace_back(RunOp("slice", slice)[0]);
    if (call.faults().on("split-reports-padded-rows") && rank > 1 && dim == rank - 1)
      output.spec.shape[-2] = output.padded_shape().height();
  }
  return pieces;
}

}  // namespace

DeviceFamily SplitPlans() { return {{{.name = "split", .run_for_outputs = RunSplit}}, {}}; }

}  // namespace tilefuzz::shipped_plans
