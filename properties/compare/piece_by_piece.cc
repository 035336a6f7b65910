#include "properties/compare/piece_by_piece.h"

#include <algorithm>

#include "properties/compare/expectation.h"

namespace tilefuzz {

std::optional<Comparison> ComparePieceByPiece(const TracedStep& step,
                                              std::span<const PackedTensor* const> inputs,
                                              const Precision& precision,
                                              const PackedTensor& actual,
                                              const Tolerance& tolerance) {
  constexpr int64_t kPiece = 1024;
  const int64_t size = actual.size();
  const auto is_broadcast = [&](const PackedTensor* x) {
    return x != nullptr && x->size() != size;
  };
  if (!step.op->is_elementwise || IsBlockFloat(tolerance.dtype) ||
      std::ranges::any_of(inputs, is_broadcast)) {
    return std::nullopt;
  }
  HostValues input_pieces(inputs.size() * kPiece);
  ReferenceInputs reference = {step.call,
                               {inputs.size(), std::span<const double>()},
                               precision,
                               step.inferred->output.shape};
  HostTensor output_piece;
  Comparison whole;
  for (int64_t first = 0; first < size; first += kPiece) {
    const int64_t count = std::min(kPiece, size - first);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] == nullptr) continue;
      const std::span<double> piece = std::span(input_pieces).subspan(i * kPiece, count);
      inputs[i]->Read(first, piece);
      reference.values[i] = piece;
    }
    reference.piece = count;
    output_piece.values.resize(count);
    actual.Read(first, output_piece.values);
    const Comparison part =
        Compare(ExpectedOutputs(*step.op, reference).value()[0], output_piece, tolerance);
    for (const int64_t i : part.wrong) whole.wrong.push_back(first + i);
    for (const int64_t i : part.undetermined) whole.undetermined.push_back(first + i);
    whole.vague += part.vague;
  }
  return whole;
}

}  // namespace tilefuzz
