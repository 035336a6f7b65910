// What an op means, apart from any device: its inputs and arguments, which calls are valid, the
// reference, and how to draw and simplify calls. docs/adding-an-op.md walks through one.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/case/args.h"
#include "core/case/data.h"
#include "core/status.h"
#include "core/tensor/tensor_spec.h"
#include "ops/spec/draw.h"
#include "ops/spec/sums.h"

namespace tilefuzz {

class Expected;
struct ReferenceInputs;

namespace described {
struct Config;
struct Op;
}  // namespace described

// One step, with the specs of its inputs in place of their names.
struct Call {
  std::vector<std::optional<TensorSpec>> inputs;
  Args args;
  std::optional<MemoryConfig> memory;
  std::optional<DType> dtype;

  bool Has(size_t i) const { return i < inputs.size() && inputs[i].has_value(); }
  const TensorSpec& input(size_t i) const { return inputs.at(i).value(); }
  const Shape& shape(size_t i) const { return input(i).shape; }
  Shape& shape(size_t i) { return inputs.at(i).value().shape; }
  // For drawing. The generator then chooses the input's dtype, layout, memory and data.
  void AddInput(const Shape& input_shape) { inputs.emplace_back(TensorSpec{input_shape}); }
  void SkipInput() { inputs.emplace_back(); }
};

// The dtypes on which an op is defined. A call with others is judged neither valid nor invalid.
enum class DTypes : uint8_t {
  kAny,
  kFloats,
  kIndices,          // The integers.
  kClassOfPrevious,  // A float after a float; after an integer, the same integer.
  kSameAsPrevious,
};

struct InputSpec {
  std::string_view name;
  DTypes dtypes = DTypes::kAny;
  bool optional = false;
  bool may_be_on_host = false;
  // A conv's weight or bias: unless a case says otherwise, it is row-major and on the host.
  bool is_parameter = false;
  // Data that suits the op, such as positive numbers for log, where the ordinary kind does not.
  std::function<Data(const Call&)> data;
  // Only `data` is valid, as for indices.
  bool requires_default_data = false;
  // A negative element gives NaN.
  bool needs_positive_data = false;
};

// The kinds that refer to axes let the shrinker drop a dim without knowing the op.
enum class ArgKind : uint8_t {
  kBool,          // Read with Args::Bool,
  kInt,           // Args::Int,
  kNumber,        // Args::Number,
  kWord,          // Args::Word,
  kList,          // Args::List,
  kAxis,          // Args::Int: a dim of the first input, maybe from the end,
  kNewAxis,       // Args::Int: a dim of an output whose rank is one more,
  kAxes,          // Args::List: such dims,
  kPerAxis,       // Args::List: an entry for each dim of the first input,
  kPairsPerAxis,  // Args::PairList: likewise.
};

struct ArgSpec {
  std::string_view name;
  ArgKind kind = ArgKind::kInt;
  // Absent if the argument is required. std::monostate if it may be left out and has no fixed
  // default; see OpSpec::fill_defaults.
  std::optional<ArgValue> fallback;
  int length = 0;  // Of a list, if fixed. A bare number stands for a list of that number.
  std::vector<std::string_view> words;
};

inline const ArgValue kMayBeAbsent = std::monostate();

// The output as the op chooses it when the step asks for nothing.
struct Output {
  Shape shape;
  DType dtype = DType::kBfloat16;
  Layout layout = Layout::kTile;
  // Multiply-adds in the reference, if far more than the tensors have elements.
  int64_t work = 0;
  std::vector<Output> later;  // Of an op that has several.
};

struct OutputRole {
  std::string_view name;
  std::optional<size_t> overwrites;  // The input that an in-place op writes it into.
  // It only moves or selects values. For a first output, OpSpec::exact says so too.
  bool exact = false;
  bool has_fixed_layout = false;
};

struct OpSpec {
  std::string_view name;
  std::string_view summary;  // One line for the manual.
  std::vector<InputSpec> inputs;
  bool variadic = false;  // The last input may be repeated.
  std::vector<ArgSpec> args;
  std::vector<OutputRole> outputs = {{}};
  bool needs_dtype = false;   // The step must name the output's dtype,
  bool needs_memory = false;  // or its memory.
  // It only moves or selects values, so a target gets no slack for arithmetic.
  bool exact = false;
  // Unless an input is broadcast, its reference makes the n-th element from the inputs' n-th ones.
  bool is_elementwise = false;
  // It lays its input out anew, so the shards of its output need not be oriented as those were.
  bool reshards = false;
  // TTNN's keyword for a preallocated output. If empty, the op takes none.
  std::string_view into;
  bool is_activation = false;  // torch has it in torch.nn.functional only.
  int weight = 1;              // How often it is drawn, beside the others of its family.

  // Sets the absent arguments whose default depends on the call. The call may be invalid.
  std::function<void(Call&)> fill_defaults;

  // Gives Invalid(...) for a call that every target must refuse, and Unspecified(...) for one on
  // whose validity torch and TTNN disagree. Defaults are filled in, required inputs are present and
  // their dtypes fit; shapes and arguments may be anything within core/case/limits.h.
  std::function<absl::StatusOr<Output>(const Call&)> infer;

  // Sets every element of `expected`. The call is valid, and its output is not empty.
  std::function<void(const ReferenceInputs&, Expected&)> reference;

  // For an op that adds or multiplies many terms. The call is valid.
  std::function<Sums(const Call&)> sums;

  // A first input that suits the op, of at most `budget` elements. If null, any shape does.
  std::function<Shape(Draw&, int64_t budget)> draw_shape;

  // Adds the other inputs and the arguments to a call that has its first input, which may be the
  // output of any op. Returns false if that input is unsuitable. The other tensors, the output
  // included, should stay near `budget` elements.
  std::function<bool(Draw&, Call&, int64_t budget)> draw;

  // After a dim or an argument has been changed, or a dim dropped, makes the other inputs' shapes
  // and the arguments fit the first input again, as far as it can. The call may be invalid.
  std::function<void(Call&)> repair;

  // Simpler calls that changing one dim or argument and repairing would not reach.
  std::function<std::vector<Call>(const Call&)> simplify;

  // If there is one, the fields above were made from it.
  std::shared_ptr<const described::Op> description;
  // Their fields are among `args`.
  std::vector<std::shared_ptr<const described::Config>> configs;

  // Set by the list of ops.
  std::string_view family;
  size_t position = 0;    // In AllOps().
  bool built_in = false;  // Its reference and its binding are in C++.
  bool shipped = false;   // It is described, and comes with tilefuzz.

  bool is_users() const { return !built_in && !shipped; }

  // Also for the repeats of a variadic input.
  const InputSpec& input(size_t i) const { return inputs[std::min(i, inputs.size() - 1)]; }
};

template <typename... Parts>
absl::Status Unspecified(const Parts&... parts) {
  return absl::UnimplementedError(Cat(parts...));
}

// Whether the call says which layout its outputs have.
bool HasFixedLayout(const OpSpec& op, const Args& args);

// A dim counted from the front. As in torch, a scalar has dim 0, also named -1.
absl::StatusOr<int> Axis(int64_t dim, int rank);
// 0 to rank - 1.
Dims AllAxes(int rank);

// For an op whose output is like its first input.
absl::StatusOr<Output> InferSame(const Call& call);

// By torch's rules.
absl::StatusOr<Shape> Broadcast(const Shape& a, const Shape& b);
// Steps through `shape` along each dim of `broadcast`: 0 where the dim is repeated.
Dims BroadcastStrides(const Shape& shape, const Shape& broadcast);

// The built-in ops, the shipped ones, and then those that were added. What these return is never
// changed or freed.
std::span<const OpSpec> AllOps();
const OpSpec* FindOp(std::string_view name);
std::vector<std::string_view> OpNames();

// Those of AllOps() that are built in. They come first.
std::span<const OpSpec> BuiltInOps();
std::vector<std::string_view> BuiltInOpNames();

// Says that there is no such op, which names are near, and how to describe one.
std::string NoSuchOp(std::string_view name);

// Replaces the list with a copy that `change` has added to or changed, unless that fails. Other
// threads may be reading ops. Whatever is derived from the list is out of date once AllOps().data()
// differs.
absl::Status ChangeOps(const std::function<absl::Status(std::vector<OpSpec>&)>& change);

}  // namespace tilefuzz
