// How a tensor is held and what it holds: the choices that are the same for every op.
#pragma once

#include <optional>
#include <string_view>

#include "core/case/data.h"
#include "core/tensor/chip.h"
#include "ops/spec/draw.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {

// `prefix` is that of the tensor's features: "", "in1." or "out.".

// One that fits `allowed`, and most often `previous` if there is one.
DType DrawDType(Draw& draw, std::string_view prefix, DTypes allowed, std::optional<DType> previous);
Layout DrawLayout(Draw& draw, std::string_view prefix, DType dtype);

// A valid memory on the device for a tensor of this shape, dtype and layout. It seldom overfills
// L1.
MemoryConfig DrawMemory(Draw& draw, std::string_view prefix, TensorSpec spec, const Chip& chip);

// `suited` is what the op would get by default. With `special` there may be inf and NaN.
Data DrawData(Draw& draw, DType dtype, const InputSpec& role, const Data& suited, bool special);
// For each input of a valid call, the data of Sums::spiked. Empty if the call is to have other
// data.
std::vector<Data> DrawSpikedData(Draw& draw, const OpSpec& op, const Call& call, bool coarse_sums);
double DrawPadding(Draw& draw, DType dtype, bool special);

}  // namespace tilefuzz
