// Makes an OpSpec from a description, so that all else treats the op as it does any other.
#pragma once

#include <memory>
#include <string_view>

#include "ops/described/op.h"

namespace tilefuzz::described {

// It has no `reference`: bounds.h runs the one in Python.
OpSpec ToSpec(const std::shared_ptr<const Op>& shared);

// Points into the argument, which must outlive it.
ArgSpec ToArgSpec(const ArgumentDescription& argument);

// For a built-in op, whose caller adds the reference. Each group of dims may be empty.
OpSpec BuiltInSpec(std::string_view name, std::string_view signature, const ErrorModel& error);

}  // namespace tilefuzz::described
