// topk on the device model. Each pass over a line selects the next chunk of its best elements.
#include <algorithm>
#include <cmath>
#include <optional>

#include "device_model/work_split.h"
#include "ops/shipped_plans/lines.h"
#include "ops/shipped_plans/plans.h"

namespace tilefuzz::shipped_plans {
namespace {

struct TopKArgs {
  LineOperand x;
  LineOperand values;
  LineOperand indices;
  bool largest;
};

struct Element {
  float value;
  int64_t index;
};

// NaN is larger than any number, and of equal elements the first wins.
bool Precedes(const Element& a, const Element& b, bool largest) {
  const auto is_less = [](float p, float q) { return !std::isnan(p) && (std::isnan(q) || p < q); };
  if (is_less(a.value, b.value)) return !largest;
  return is_less(b.value, a.value) ? largest : a.index < b.index;
}

// The best `count` elements of the line that come after `last`, in order.
std::vector<Element> SelectAfter(Core& core, const TopKArgs& args, int64_t line,
                                 std::optional<Element> last, int64_t count) {
  const auto precedes = [&](const Element& a, const Element& b) {
    return Precedes(a, b, args.largest);
  };
  std::vector<Element> best;
  Chunk<float> chunk;
  for (int64_t column = 0; column < args.x.width;) {
    for (const float value : ReadChunk(core, args.x, line, column, chunk)) {
      const Element element = {value, column++};
      if (!last || precedes(*last, element)) best.push_back(element);
    }
    std::sort(best.begin(), best.end(), precedes);
    best.resize(std::min(std::ssize(best), count));
  }
  return best;
}

Kernel SelectFromLines(Core& core, const TopKArgs& args) {
  Chunk<float> values;
  Chunk<int64_t> indices;
  for (const int64_t line : core.work()) {
    std::optional<Element> last;
    for (int64_t done = 0; done < args.values.width; done += RowChunks::kMostElements) {
      const std::vector<Element> best = SelectAfter(
          core, args, line, last, std::min(std::ssize(values), args.values.width - done));
      for (size_t i = 0; i < best.size(); ++i) {
        values.at(i) = best[i].value;
        indices.at(i) =
            core.faults().on("topk-indices-as-bfloat16")
                ? std::llround(RoundTo(DType::kBfloat16, static_cast<double>(best[i].index)))
                : best[i].index;
        last = best[i];
      }
      WriteChunk(core, args.values, line, done, std::span(values).first(best.size()));
      WriteChunk(core, args.indices, line, done, std::span(indices).first(best.size()));
    }
  }
  co_return;
}

std::vector<Tensor> RunTopK(const DeviceCall& call) {
  Device& device = call.device;
  const Tensor& input = call.input(0);
  RequireFloat(input);
  const int dim = DimFromFront(call.args.Int("dim"), input.shape().rank());
  const Tensor x = LinesOf(device, input, dim, DType::kFloat32);
  Shape shape = input.shape();
  shape[dim] = call.args.Int("k");
  Require(shape[dim] >= 1 && shape[dim] <= x.shape().width(), "k is out of range");
  const Tensor values = device.Allocate(SpecLikeInput(call, shape, input.dtype()));
  const DeviceCall any_dtype = {device, call.inputs, {}, call.memory};
  const Tensor indices = device.Allocate(SpecLikeInput(any_dtype, shape, DType::kUint32));

  const Tensor value_lines = AllocateLines(device, values, dim, DType::kFloat32);
  const Tensor index_lines = AllocateLines(device, indices, dim, DType::kUint32);
  const bool largest = call.args.Bool("largest");
  Program program("topk.lines", Key(x.spec, value_lines.spec, largest));
  program.AddKernel(SelectFromLines, {AddLineInput(program, x), AddLineOutput(program, value_lines),
                                      AddLineOutput(program, index_lines), largest});
  program.SetWork(SplitEvenly(device.chip(), x.shape().rows()));
  device.Launch(std::move(program));
  StoreLines(device, value_lines, dim, values);
  StoreLines(device, index_lines, dim, indices);
  return {values, indices};
}

}  // namespace

DeviceFamily TopKPlans() {
  return {{{.name = "topk", .run_for_outputs = RunTopK}}, {"topk.lines"}};
}

}  // namespace tilefuzz::shipped_plans
