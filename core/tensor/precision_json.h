// Precision profiles as JSON: one that a target states, and TTNN's, which comes with tilefuzz.
#pragma once

#include "core/json.h"
#include "core/tensor/precision.h"

namespace tilefuzz {

// The fields of tilefuzz.Precision. Only `terms_per_rounding` and `overrides` may be left out.
Precision ReadPrecision(const Field& field);
Precision::Override ReadOverride(const Field& field);

// That of targets/python/tilefuzz/ttnn/precision.json.
const Precision& TtnnPrecision();

}  // namespace tilefuzz
