// Converts between the public header's types and the internal ones. Values from a target go through
// the worker protocol's readers, so that C++ and Python targets are validated alike.
#pragma once

#include "targets/target.h"
#include "tilefuzz/tilefuzz.h"

namespace tilefuzz_v1 {

HostTensor ToPublic(const tilefuzz::HostTensor& tensor);
Spec ToPublic(const tilefuzz::Input& tensor);
Step ToPublic(const tilefuzz::Step& step);

// Each gives kNotATensor if the value is malformed.
tilefuzz::Answer<tilefuzz::TargetInfo> FromPublic(const Claims& claims);
tilefuzz::Answer<tilefuzz::Description> FromPublic(const std::optional<Spec>& spec);
tilefuzz::Answer<tilefuzz::PackedTensor> FromPublic(HostTensor tensor);

}  // namespace tilefuzz_v1
