// Between the public header's plain values and the library's own. What a target says is put to the
// readers of the worker protocol, so that C++ and Python targets meet the same checks.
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
tilefuzz::Answer<tilefuzz::HostTensor> FromPublic(HostTensor tensor);

}  // namespace tilefuzz_v1
