// Judges an elementwise op a piece at a time. The doubles of the inputs, the reference and the
// output then stay in the processor's cache, and take no memory to speak of.
#pragma once

#include <optional>
#include <span>

#include "properties/compare/compare.h"

namespace tilefuzz {

// What Compare gives for the whole output. Absent unless the op is elementwise, no input is
// broadcast, and the output is no block float. A skipped input is null.
std::optional<Comparison> ComparePieceByPiece(const TracedStep& step,
                                              std::span<const PackedTensor* const> inputs,
                                              const Precision& precision,
                                              const PackedTensor& actual,
                                              const Tolerance& tolerance);

}  // namespace tilefuzz
