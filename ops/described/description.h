// An op or a config as its author describes it, with expressions still as text. Python writes it as
// JSON, and saved cases carry it. docs/your-op.md says what each part means.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/case/data.h"
#include "core/tensor/precision.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz::described {

// The values that a variable may have. An empty expression is no limit.
struct Range {
  enum class Kind : uint8_t { kInt, kReal, kChoice };

  Kind kind = Kind::kInt;
  std::string low;
  std::string high;
  std::string multiple_of;
  std::string divides;
  std::vector<ArgValue> choices;  // Of one type, the simplest first.
};

struct VariableDescription {
  enum class Role : uint8_t {
    kSize,
    kDims,  // Any number of dims. The range is that of their number.
    kAxis,
    kArgument,
  };

  std::string name;
  Role role = Role::kSize;
  Range range;
  std::string argument;       // Its key in a step's arguments.
  std::optional<int> entry;   // If that argument is a list.
  bool may_be_empty = false;  // Of kDims.
};

struct ArgumentDescription {
  std::string name;
  ArgKind kind = ArgKind::kInt;
  std::optional<ArgValue> fallback;
  int length = 0;
  std::vector<std::string> words;
  // What TTNN takes in place of the plain value: an enum that has the word, or a class that is
  // called with the list's entries.
  std::string ttnn_type;
};

// One entry of a shape pattern: "n", "2*n", "n@dim", "b|1", "*a", "1?keepdim".
struct DimDescription {
  std::string size;  // An expression; or the name of any number of dims, if `is_group`.
  bool is_group = false;
  bool broadcasts = false;
  std::string axis;     // The argument that names this dim.
  std::string only_if;  // In an output.
};

// How far a right output may be from the reference's. The radii of `smooth` and `sum` add.
struct ErrorModel {
  struct Smooth {
    std::vector<std::string> inputs;  // If empty, all.
    Precision::Approximation allowance;
  };
  struct Sum {
    std::string terms;
    std::vector<std::string> inputs;
  };
  struct IndexInto {
    std::string input;
    std::string gives;  // An output. May be empty.
  };

  std::optional<Smooth> smooth;
  std::optional<Sum> sum;
  std::optional<IndexInto> index_into;
  bool unchecked = false;

  bool exact() const { return !smooth && !sum && !unchecked; }
};

struct TensorDescription {
  std::string name;
  std::vector<DimDescription> dims;

  // Of an input.
  bool optional = false;
  std::string count;  // If it is a list of tensors, the size that says how many.
  std::string only_if;
  DTypes dtypes = DTypes::kFloats;
  std::optional<Data> data;
  std::string indices_below;

  // Of an output.
  ErrorModel error;
  std::optional<DType> dtype;
  std::string dtype_of;  // An input.
  std::optional<Layout> layout;
};

// How TTNN calls the op.
struct Binding {
  std::string function;                         // Below the module ttnn.
  std::vector<std::string> positional;          // Inputs and arguments. The others go by keyword.
  std::map<std::string, std::string> keywords;  // Renamed. An empty keyword leaves it out.
  std::string into;
  std::string supported;  // A condition on the step. If empty, no refusal is a finding.
  bool takes_dtype = false;
  bool takes_memory = true;
  bool needs_memory = false;
  bool returns_list = false;  // Whose first entry is the only output.
  bool reshards = false;
  bool takes_negative_dims = true;
  bool has_own_call = false;  // A function in the op's file makes the call.
};

struct OpDescription {
  std::string name;
  std::string summary;
  std::string family;
  std::vector<VariableDescription> variables;
  std::vector<ArgumentDescription> arguments;
  std::vector<TensorDescription> inputs;
  std::vector<TensorDescription> outputs;
  std::string requires_that;
  std::string work;
  bool has_reference = true;
  Binding ttnn;
};

struct ConfigDescription {
  std::string op;
  std::string keyword;
  std::string type;  // Its class, below the module ttnn.
  std::string when;
  std::string supported;
  std::string requires_that;
  int percent = 50;  // Of the calls for which it is chosen, those that get it.
  std::vector<VariableDescription> variables;
  std::vector<ArgumentDescription> arguments;  // Named "keyword.field".
  std::vector<std::string> fields_of_none;
  std::vector<Precision::Override> precision;
};

}  // namespace tilefuzz::described
