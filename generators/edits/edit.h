// The one way to change a case: an Edit is data, and Apply carries it out and repairs what depends
// on it. Shrinking, explaining, --around, --where, invalid cases and probes only choose edits.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "generators/edits/field.h"
#include "generators/edits/repair.h"

namespace tilefuzz {

// Block floats exist only in tiles. So a new layout may change the tensor's dtype, and a new dtype
// its layout, unless the edit sets both.
struct SetField {
  CaseField field;
  FieldValue value;
};
// From a step's first input, the inputs aligned with it, and the arguments.
struct DropDim {
  size_t step;
  int axis;
};
// To the first tensor, and to the first step's arguments that have an entry for each dim.
struct AddFirstDim {
  int64_t size;
};
struct DropInput {
  size_t step;
  size_t input;
};
struct DropConfig {
  size_t step;
  std::string_view keyword;
};
// Later steps read the step's first input instead, unless a tensor has the name of its output.
struct DropStep {
  size_t step;
};
// A step's arguments, and the shapes of its inputs.
struct SetCall {
  size_t step;
  Call call;
};
// As when the op is replaced.
struct ReplaceSteps {
  std::vector<Step> steps;
};
// Replaces the tensor of that name, if there is one.
struct AddTensor {
  Input tensor;
};
// Of a tensor or an output. The tensors are then sorted by name.
struct Rename {
  std::string from;
  std::string to;
};

using EditAction = std::variant<SetField, DropDim, AddFirstDim, DropInput, DropConfig, DropStep,
                                SetCall, ReplaceSteps, AddTensor, Rename>;
// Made in order.
using Edit = std::vector<EditAction>;

template <typename T>
  requires std::same_as<T, EditAction> || std::same_as<T, Edit>
std::vector<T> operator+(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The result is well formed, but need not be valid. Tensors that no step reads are dropped. An edit
// that would pass a limit of core/case/limits.h, or that leaves a config no valid value, changes
// nothing.
Case Apply(const Case& c, const Edit& edit, Repair repair = {});

// With each kind of repair that can make a difference, the least drastic first.
std::vector<Case> ApplyWithEachRepair(const Case& c, const Edit& edit);

// "layout tile in place of row_major".
std::string Describe(const Case& c, const Edit& edit);

}  // namespace tilefuzz
