#include "ops/shipped/references.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/described/calls.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

using described::InputValues;
using described::OutputValues;

// The lines of a tensor along `args.dim`.
class Lines {
 public:
  Lines(const Shape& shape, const Call& call) {
    const int axis = Axis(call.args.Int("dim"), shape.rank()).value();
    length_ = shape[axis];
    inner_ = shape.dims().Slice(axis + 1).Product();
    count_ = shape.dims().ProductOfFirst(axis) * inner_;
  }

  int64_t count() const { return count_; }
  int64_t length() const { return length_; }
  int64_t At(int64_t line, int64_t i) const {
    return (line / inner_ * length_ + i) * inner_ + line % inner_;
  }

 private:
  int64_t length_;
  int64_t inner_;
  int64_t count_;
};

void Split(const Call& call, const InputValues& in, OutputValues& out) {
  const Lines x(call.shape(0), call);
  int64_t start = 0;
  for (HostTensor& piece : out) {
    const Lines y(piece.shape, call);
    for (int64_t line = 0; line < y.count(); ++line) {
      for (int64_t i = 0; i < y.length(); ++i)
        piece.values[y.At(line, i)] = in[0][x.At(line, start + i)];
    }
    start += y.length();
  }
}

// As in torch, NaN is larger than any number.
void TopK(const Call& call, const InputValues& in, OutputValues& out) {
  const Lines x(call.shape(0), call);
  const Lines y(out[0].shape, call);
  const bool largest = call.args.Bool("largest");
  std::vector<int64_t> order(x.length());
  for (int64_t line = 0; line < x.count(); ++line) {
    const auto is_less = [&](int64_t i, int64_t j) {
      const double a = in[0][x.At(line, i)];
      const double b = in[0][x.At(line, j)];
      return !std::isnan(a) && (std::isnan(b) || a < b);
    };
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](int64_t i, int64_t j) { return largest ? is_less(j, i) : is_less(i, j); });
    for (int64_t i = 0; i < y.length(); ++i) {
      out[0].values[y.At(line, i)] = in[0][x.At(line, order[i])];
      out[1].values[y.At(line, i)] = static_cast<double>(order[i]);
    }
  }
}

void Gather(const Call& call, const InputValues& in, OutputValues& out) {
  const Lines x(call.shape(0), call);
  const Lines y(out[0].shape, call);
  for (int64_t line = 0; line < y.count(); ++line) {
    for (int64_t i = 0; i < y.length(); ++i) {
      const double index = in[1][y.At(line, i)];
      const bool is_inside = index >= 0 && index < static_cast<double>(x.length());
      out[0].values[y.At(line, i)] = is_inside ? in[0][x.At(line, static_cast<int64_t>(index))] : 0;
    }
  }
}

void CumulativeSum(const Call& call, const InputValues& in, OutputValues& out) {
  const Lines x(call.shape(0), call);
  const bool backwards = call.args.Bool("reverse_order");
  for (int64_t line = 0; line < x.count(); ++line) {
    double sum = 0;
    for (int64_t i = 0; i < x.length(); ++i) {
      const int64_t at = x.At(line, backwards ? x.length() - 1 - i : i);
      out[0].values[at] = sum += in[0][at];
    }
  }
}

void BatchNorm(const Call& call, const InputValues& in, OutputValues& out) {
  const Shape& x = call.shape(0);
  const double epsilon = call.args.Number("eps");
  for (int64_t i = 0; i < x.elements(); ++i) {
    const int64_t c = i / (x[2] * x[3]) % x[1];
    const double normal = (in[0][i] - in[1][c]) / std::sqrt(in[2][c] + epsilon);
    out[0].values[i] = normal * (call.Has(3) ? in[3][c] : 1) + (call.Has(4) ? in[4][c] : 0);
  }
}

void Attention(const Call& call, const InputValues& in, OutputValues& out) {
  const Shape& q = call.shape(0);
  const int64_t length = q[2];
  const int64_t width = q[3];
  const int64_t heads_per_key = q[1] / call.shape(1)[1];
  const bool is_causal = call.args.Bool("is_causal");
  std::vector<double> weights;
  for (int64_t row = 0; row < q.rows(); ++row) {
    const int64_t query = row % length;
    const int64_t first_key = row / length / heads_per_key * length;
    const int64_t batch = call.Has(3) && call.shape(3)[0] > 1 ? row / length / q[1] : 0;
    weights.resize(is_causal ? query + 1 : length);
    for (int64_t key = 0; key < std::ssize(weights); ++key) {
      const double* const from = &in[0][row * width];
      weights[key] =
          std::inner_product(from, from + width, &in[1][(first_key + key) * width], 0.0) /
          std::sqrt(static_cast<double>(width));
      if (call.Has(3)) weights[key] += in[3][(batch * length + query) * length + key];
    }
    const double peak = std::ranges::max(weights);
    for (double& weight : weights) weight = std::exp(weight - peak);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::fill_n(&out[0].values[row * width], width, 0.0);
    for (int64_t key = 0; key < std::ssize(weights); ++key) {
      const double share = weights[key] / total;
      for (int64_t i = 0; i < width; ++i)
        out[0].values[row * width + i] += share * in[2][(first_key + key) * width + i];
    }
  }
}

using Reference = void (*)(const Call&, const InputValues&, OutputValues&);

constexpr std::pair<std::string_view, Reference> kReferences[] = {
    {"split", Split},          {"topk", TopK},
    {"gather", Gather},        {"cumsum", CumulativeSum},
    {"batch_norm", BatchNorm}, {"scaled_dot_product_attention", Attention}};

Reference Find(std::string_view op) {
  const auto* row =
      std::ranges::find(kReferences, op, &std::pair<std::string_view, Reference>::first);
  return row == std::end(kReferences) ? nullptr : row->second;
}

// Of the calls outside a description, those on which torch surely raises.
bool TorchRaises(std::string_view op, const Call& call) {
  const Shape& x = call.shape(0);
  if (op == "scaled_dot_product_attention")
    return call.Has(1) && x.rank() > 0 && call.shape(1).rank() > 0 && x[-1] != call.shape(1)[-1] &&
           x.elements() > 0 && call.shape(1).elements() > 0;
  if (op == "batch_norm")
    return x.rank() > 1 && x.elements() > 0 && call.Has(1) && call.shape(1).elements() != x[1];
  const absl::StatusOr<int> axis = Axis(call.args.Int("dim"), x.rank());
  if (!axis.ok()) return true;
  if (op == "topk") return call.args.Int("k") > x.dims().Lifted(1)[*axis] || call.args.Int("k") < 0;
  if (op != "gather" || !call.Has(1) || call.shape(1).elements() == 0) return false;
  const Dims from = x.dims().Lifted(1);
  const Dims index = call.shape(1).dims().Lifted(1);
  bool exceeds = index.size() != from.size();
  for (int i = 0; !exceeds && i < index.size(); ++i) exceeds = i != *axis && index[i] > from[i];
  return exceeds;
}

}  // namespace

bool HasReferenceInCpp(std::string_view op) { return Find(op) != nullptr; }

absl::StatusOr<std::vector<OutputValues>> RunReferenceInCpp(std::string_view op, const Call& call,
                                                            std::span<const InputValues> variants) {
  const absl::StatusOr<Output> first = described::InferCall(*FindOp(op)->description, call);
  if (!first.ok()) {
    return absl::Status(
        TorchRaises(op, call) ? absl::StatusCode::kAborted : absl::StatusCode::kUnimplemented,
        first.status().message());
  }
  std::vector<OutputValues> results;
  for (const InputValues& inputs : variants) {
    OutputValues& outputs = results.emplace_back();
    outputs.push_back({first->shape, HostValues(first->shape.elements())});
    for (const Output& later : first->later)
      outputs.push_back({later.shape, HostValues(later.shape.elements())});
    Find(op)(call, inputs, outputs);
  }
  return results;
}

}  // namespace tilefuzz
