// Parsers for the trace formats. They handle syntax only; lowering.h interprets the calls.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.h"
#include "corpus/import/value.h"

namespace tilefuzz::importing {

struct Argument {
  std::string name;  // Empty if it was passed by position.
  Value value;
};

struct RecordedCall {
  std::string op;
  std::vector<Argument> arguments;    // Those without a name are in their order.
  std::optional<Shape> output_shape;  // If the trace has it.
  std::string chip;                   // Empty unless the trace tells.
  // tilefuzz recorded it, to reproduce it: it keeps its function where it can, and may be invalid.
  bool is_exact = false;
  std::string defect;  // Why the record is unusable; empty if it is fine.
};

// Markdown tables of ATen input variations. Gives no call if the text has no such table.
absl::StatusOr<std::vector<RecordedCall>> ReadAtenTables(std::string_view text);

// The readers of JSON give nothing if the document is of another format.
std::optional<std::vector<RecordedCall>> ReadModelTracer(const Field& root);
std::optional<RecordedCall> ReadTracedCall(
    const Field& root);  // A file of `pytest --trace-params`.
std::optional<std::vector<RecordedCall>> ReadGraphCapture(const Field& root);

// A capture's Python calls show a compute kernel config only as an address. Its graph, which is in
// another file, has the fields.
inline constexpr std::string_view kOpaqueComputeConfig = "ComputeKernelConfig object at";
void FillInComputeConfigs(const Field& graph_file, std::vector<RecordedCall>& calls);

// From a list or a map of arguments, in any of the ways in which TTNN's tools write one.
std::vector<Argument> ReadTtnnArguments(const Field& arguments);

}  // namespace tilefuzz::importing
