// The fields of a case: the parts that an edit can set, each with a type and a name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/case/case.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {

enum class Part : uint8_t {
  // Of a tensor.
  kShape,        // Shape
  kDType,        // DType
  kLayout,       // Layout
  kMemory,       // MemoryConfig
  kOrientation,  // Orientation
  kPadding,      // double
  kData,         // Data
  // Of a step.
  kArgument,      // ArgValue
  kOutputDType,   // DType, or Unset
  kOutputMemory,  // MemoryConfig, or Unset
  kPreallocated,  // double, or Unset
  // Of the case.
  kShapesOnly,   // bool
  kStaleMemory,  // double, or Unset
};

using Unset = std::monostate;
using FieldValue = std::variant<Unset, bool, int64_t, double, Shape, DType, Layout, MemoryConfig,
                                Orientation, Data, ArgValue>;

struct CaseField {
  Part part;
  size_t owner = 0;  // The index of the tensor or the step.
  const ArgSpec* argument = nullptr;
  // Narrows the field to one int64_t: a dim of a shape, a side of a memory's shard (negative, from
  // the end), or a number in an argument.
  std::optional<int> entry;
};

// One for each tensor, each step, or each argument of each step's op.
std::vector<CaseField> FieldsOf(const Case& c, Part part);

FieldValue GetValue(const Case& c, const CaseField& field);
template <typename T>
T Get(const Case& c, const CaseField& field) {
  return std::get<T>(GetValue(c, field));
}
// Repairs nothing, so only Apply calls it.
void SetValue(Case& c, const CaseField& field, const FieldValue& value);

// As an expression about the last step names it: "w", "in1.layout", "args.stride[1]".
std::string NameOf(const Case& c, const CaseField& field);
std::string ToString(const FieldValue& value);

// A field that is a whole number.
struct NumberField {
  CaseField field;
  int64_t value = 0;
  int64_t least = 1;
  bool is_h_or_w = false;  // Most thresholds lie in these dims.
};

// Each tensor's dims and shard sides, and the last step's arguments that are not axes.
std::vector<NumberField> NumberFieldsOf(const Case& c);

// In the order in which an expression indexes them.
std::vector<int64_t*> NumbersIn(ArgValue& value);

inline bool NamesAxes(const ArgSpec& arg) {
  return arg.kind == ArgKind::kAxis || arg.kind == ArgKind::kNewAxis || arg.kind == ArgKind::kAxes;
}
inline bool HoldsSizes(const ArgSpec& arg) {
  return arg.kind == ArgKind::kList || arg.kind == ArgKind::kPerAxis;
}

}  // namespace tilefuzz
