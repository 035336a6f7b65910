// The value of an argument in a trace, and how to read one from the way that it was printed.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/case/data.h"
#include "core/tensor/tensor_spec.h"

namespace tilefuzz::importing {

// A value that the trace lacks, or that no case can hold.
struct MissingValue {
  std::string why;  // Follows the argument's name: "has a symbolic size".
};

// What tilefuzz's own recorder knows of a tensor besides its spec.
struct TensorOrigin {
  int64_t call = -1;  // The number of the call that returned it, if that is known,
  size_t output = 0;  // and its position among the outputs.
  std::optional<Data> data;
  double padding = 0;
};

struct TracedTensor : TensorSpec {
  TracedTensor(const TensorSpec& spec, const TensorOrigin* from) : TensorSpec(spec), origin(from) {}

  const TensorOrigin* origin;  // Null in other traces.
};

// None, a number (true is 1), a list, one of TTNN's types, or else the text as it stands.
struct Value {
  std::variant<std::monostate, MissingValue, double, std::vector<Value>, TensorSpec, MemoryConfig,
               DType, Layout, std::string>
      held;
  std::shared_ptr<const TensorOrigin> origin;  // Of a tensor.

  template <typename T>
  const T* As() const {
    return std::get_if<T>(&held);
  }
  bool is_none() const { return held.index() == 0; }
};

std::string_view Trimmed(std::string_view text);
std::string Lowered(std::string_view text);

// None, a truth value, a number or a list, as Python or C++ prints them. Anything else, also
// inside a list, is left to `read_other`.
Value ReadLiteral(std::string_view text, const std::function<Value(std::string_view)>& read_other);

// A tensor in DRAM, from a list of sizes; or MissingValue.
Value TensorOfShape(const Value& sizes);

// An argument as any release of TTNN prints it, from C++, from Python or as JSON.
Value ReadTtnnValue(std::string_view text);

// All that follows the first `key=` or `"key":` in such a text. Empty if there is none.
std::string_view TextAfter(std::string_view text, std::string_view key);

// The enum's value that follows `key` in such a text, in lower case and without its type.
std::string WordAfter(std::string_view text, std::string_view key);

}  // namespace tilefuzz::importing
