// A described op with its expressions parsed, and the Python code that goes with it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/tensor/host_tensor.h"
#include "ops/described/patterns.h"

namespace tilefuzz::described {

// The values of each input of a call. Empty for a skipped one.
using InputValues = std::vector<std::span<const double>>;
using OutputValues = std::vector<HostTensor>;

enum class Floats : uint8_t { kFloat64, kFloat32 };

// What only the op's own file can supply. It is never taken from a saved case.
struct PythonCode {
  // Runs the reference on each set of values. Gives Aborted if it raises, Cancelled if the command
  // is cut off, and another error if it hangs, dies or returns no arrays.
  std::function<absl::StatusOr<std::vector<OutputValues>>(const Call&, std::span<const InputValues>,
                                                          Floats)>
      evaluate;
  // Each defines one function that needs nothing else: NAME_reference, which takes torch tensors,
  // and NAME_in_ttnn if the binding has its own call.
  absl::StatusOr<std::string> reference_source;
  absl::StatusOr<std::string> call_source;
};

// Of two descriptions with one name, that from the later source is used.
enum class Source : uint8_t { kShipped, kSavedCase, kOpFile };

// Where a description comes from.
struct Origin {
  std::string json;  // As it is saved in a case.
  std::string file;  // Without its folder.
  Source source = Source::kSavedCase;
};

struct ParsedInput {
  Pattern pattern;
  std::optional<size_t> count;
  std::optional<Expression> only_if;
  std::optional<Expression> indices_below;
};

struct ParsedOutput {
  Pattern pattern;
  std::optional<Expression> terms;  // Of a Sum.
};

struct Op {
  OpDescription text;
  Origin origin;
  std::optional<PythonCode> code;

  std::unique_ptr<const Variables> variables;
  std::vector<ParsedInput> inputs;
  std::vector<ParsedOutput> outputs;
  std::optional<Expression> requires_that;
  std::optional<Expression> work;

  // The entry of `inputs` that describes a call's input, which may be one of a list.
  size_t RoleOf(size_t input) const { return std::min(input, inputs.size() - 1); }
  std::optional<size_t> FindInput(std::string_view name) const;
};

// A config's expressions name features, so features/configs.h parses them.
struct Config {
  ConfigDescription text;
  Origin origin;
  std::string type_key;

  bool shipped() const { return origin.source == Source::kShipped; }
  // `taken` is a class, or "*" for all.
  bool IsAmong(std::string_view taken) const { return taken == "*" || taken == text.type; }
};

// Fails if a shape could not be read or written from what a call has.
absl::StatusOr<Op> ParseOp(OpDescription text);

// Says which file to give, for an op that has no `code`.
absl::Status MissingCode(const Op& op, std::string_view what);

}  // namespace tilefuzz::described
