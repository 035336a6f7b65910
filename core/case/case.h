// A case: a small program of op calls on one device. docs/cases.md describes its JSON form.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/args.h"
#include "core/case/data.h"
#include "core/tensor/chip.h"
#include "core/tensor/tensor_spec.h"

namespace tilefuzz {

enum class Outcome : uint8_t { kPass, kRefused, kOutOfMemory, kFail, kError };

constexpr std::array<std::string_view, 5> EnumNames(Outcome) {
  return {"pass", "refused", "out_of_memory", "fail", "error"};
}

// A tensor that the case supplies. It is uploaded just before its first use.
struct Input {
  std::string name;
  TensorSpec spec;
  double padding = 0;
  Data data;
};

struct Step {
  std::string op;
  std::vector<std::string> inputs;  // An empty name skips an optional input.
  Args args;
  std::optional<MemoryConfig> memory;  // Requested for the output; else the op chooses.
  std::optional<DType> dtype;
  std::string output;
  std::vector<std::string> later_outputs;  // Of an op that has several.
  // If present, the op is given tensors to write its outputs into, which are full of this value.
  std::optional<double> preallocated;

  size_t output_count() const { return 1 + later_outputs.size(); }
  const std::string& OutputAt(size_t i) const { return i == 0 ? output : later_outputs.at(i - 1); }
  std::vector<std::string> Outputs() const;
};

// An output of a case: its step, and its position among that step's outputs.
struct OutputPosition {
  size_t step = 0;
  size_t output = 0;
};

struct Expectation {
  std::optional<Outcome> outcome;  // If absent, any but kFail and kError.
  std::optional<Shape> shape;      // Of the last step's output.
  std::optional<PaddedShape> padded_shape;
};

struct Case {
  std::string name;
  std::string source;
  std::string chip = std::string(kDefaultChip);
  std::vector<Input> tensors;
  std::vector<Step> steps;
  bool shapes_only = false;
  // What free DRAM and L1 hold when the case begins, as a bfloat16 in every two bytes. If absent,
  // they are as on a fresh device.
  std::optional<double> stale_memory;
  Expectation expect;
  // A JSON object of the members that mean nothing to a replay: "found", and those named "x_...".
  std::string notes;

  // Null if the name is that of a step's output.
  const Input* FindTensor(std::string_view tensor_name) const;
  Input* FindTensor(std::string_view tensor_name);
  std::optional<OutputPosition> FindOutput(std::string_view output_name) const;
  bool Defines(std::string_view tensor_name) const {
    return FindTensor(tensor_name) != nullptr || FindOutput(tensor_name);
  }
};

// The call as a user would write it: "y = sum(e, dim=[1], keepdim=true)".
std::string ToString(const Step& step);
// A line for each tensor and each step.
std::string ToString(const Case& c);

}  // namespace tilefuzz
