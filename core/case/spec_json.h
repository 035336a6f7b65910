// The JSON form of a case's parts, which the case file and the worker protocol share.
#pragma once

#include <string_view>

#include "core/case/case.h"
#include "core/json.h"

namespace tilefuzz {

Dims ReadSizes(const Field& field);
Shape ReadShape(const Field& field);
MemoryConfig ReadMemoryConfig(const Field& field);
// Also takes a strategy alone, which leaves the shards to the op.
MemoryConfig ReadRequestedMemory(const Field& field);
Data ReadData(const Field& field, std::string_view tensor_name);

// These spell out every field that applies.
Json ToJson(const Dims& dims);
Json ToJson(const MemoryConfig& memory);
Json ToJson(const TensorSpec& spec);
Json ToJson(const Input& tensor);
Json ToJson(const Step& step);
Json ArgToJson(const ArgValue& value);

}  // namespace tilefuzz
