// References in C++ for the shipped ops that the device model has, which then needs no Python.
// `--target torch` checks them against torch's.
#pragma once

#include "ops/described/op.h"

namespace tilefuzz {

bool HasReferenceInCpp(std::string_view op);

// As PythonCode::evaluate. For a call outside the description it gives Aborted where torch raises.
absl::StatusOr<std::vector<described::OutputValues>> RunReferenceInCpp(
    std::string_view op, const Call& call, std::span<const described::InputValues> variants);

}  // namespace tilefuzz
