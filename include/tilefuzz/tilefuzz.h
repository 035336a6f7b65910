// Fuzzes an op library that is written in C++, from inside its own tests. This is the only public
// header, and needs only C++17. Names of ops, dtypes and the like are spelled as in a saved case.
// docs/targets.md has an example.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

// Write `tilefuzz::`. The version keeps these names apart from those inside the library.
namespace tilefuzz_v1 {

using Shape = std::vector<int64_t>;

// Logical values in row-major order, with no padding. A double holds those of any dtype exactly.
struct HostTensor {
  Shape shape = {};
  std::vector<double> values = {};
};

struct Memory {
  std::string buffer = "dram";                // Or l1 or host.
  std::string strategy = "interleaved";       // Or height, width, block or nd, which use the rest.
  std::vector<std::array<int, 4>> grid = {};  // Inclusive rectangles of cores: x0, y0, x1, y1.
  Shape shard_shape = {};                     // In elements.
  std::string orientation = "row_major";      // Or col_major.
};

// How a tensor is stored.
struct Spec {
  Shape shape = {};
  Shape padded_shape = {};
  std::string dtype = "bfloat16";
  std::string layout = "tile";  // Or row_major.
  Memory memory = {};
  double padding = 0;  // What an upload should put into the tile padding.
};

// One call of an op. Defaults are filled in, and dims may be negative.
struct Step {
  // A list of pairs, such as the padding of `pad`, comes flat.
  using Arg = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>>;

  // Each but Has throws std::logic_error if there is no such argument, or it has another type.
  bool Has(const std::string& name) const;
  bool Bool(const std::string& name) const;
  int64_t Int(const std::string& name) const;
  double Number(const std::string& name) const;
  const std::string& Word(const std::string& name) const;
  const std::vector<int64_t>& List(const std::string& name) const;

  std::string op = {};
  std::map<std::string, Arg> args = {};
  // What is asked of the output. Where nothing is, the op chooses.
  std::optional<std::string> dtype = {};
  std::optional<Memory> memory = {};
};

// How far a correct result may lie from the exact one. The defaults suit float32 arithmetic.
struct Precision {
  struct Approximation {
    double relative = 0;
    double absolute = 0;
  };

  // The relative error of one addition, multiplication or library function,
  double arithmetic = 0x1p-21;
  // of each product in a matmul or a convolution,
  double product = 0x1p-23;
  // of one addition into an accumulator,
  double accumulation = 0x1p-23;
  // and of a float32 value that is only moved or selected.
  double float32_movement = 0;
  // Steps of the output format that a computed result may lie beyond correct rounding.
  int output_steps = 1;
  // Whether inf, NaN and denormals behave as in IEEE 754. If not, they are not drawn or judged.
  bool special_values = false;
  // Further error of the ops that the target approximates, by their names.
  std::map<std::string, Approximation> approximations = {};
};

// What a target declares about itself. It is not tested on anything that it does not claim.
struct Claims {
  std::vector<std::string> ops = {};  // Only these are generated.
  // The supported calls: an expression for the valid calls that must not be refused. Empty means
  // all.
  std::string domain = {};
  Precision precision = {};
  // It refuses invalid shard specs, row-major block floats and misplaced host inputs.
  bool validates_placement = false;
  bool fills_padding = false;      // Upload obeys Spec::padding.
  bool has_program_cache = false;  // BeginCase obeys `program_cache`.
  std::string name = "c++";        // These two are recorded in each finding.
  std::string version = {};
};

// Any exception from a target is a refusal of the call, except for these two and std::bad_alloc,
// which counts as running out of DRAM.
struct OutOfL1 : std::runtime_error {
  using runtime_error::runtime_error;
};
// A bug inside the library. On a valid call it is a finding, even if the call is not supported.
struct InternalError : std::runtime_error {
  using runtime_error::runtime_error;
};

// The type-erased base of all targets. Derive from Target or HostTarget.
class AnyTarget {
 public:
  virtual ~AnyTarget() = default;

  // Empties the program cache and turns it on or off. The last case's tensors are gone.
  virtual void BeginCase(const std::string& /*chip*/, bool /*program_cache*/) {}

 protected:
  explicit AnyTarget(Claims claims) : claims_(std::move(claims)) {}

 private:
  friend class Adapter;

  virtual std::shared_ptr<void> UploadAny(const HostTensor& values, const Spec& spec) = 0;
  virtual std::shared_ptr<void> CallAny(const Step& step, const std::vector<void*>& inputs) = 0;
  virtual HostTensor DownloadAny(const void* tensor) = 0;
  virtual std::optional<Spec> DescribeAny(const void* tensor) = 0;

  Claims claims_;
};

// An op library under test. A Tensor need only be movable: the fuzzer just hands it back.
template <typename Tensor>
class Target : public AnyTarget {
 public:
  using Inputs = std::vector<const Tensor*>;  // A skipped optional input is null.

  explicit Target(Claims claims) : AnyTarget(std::move(claims)) {}

  // `values` are already quantised to the dtype.
  virtual Tensor Upload(const HostTensor& values, const Spec& spec) = 0;
  virtual Tensor Call(const Step& step, const Inputs& inputs) = 0;
  // Leaves the tensor as it is.
  virtual HostTensor Download(const Tensor& tensor) = 0;
  // If it answers, the outputs' padded shapes, dtypes and placements are checked too.
  virtual std::optional<Spec> Describe(const Tensor& /*tensor*/) { return std::nullopt; }

 private:
  static const Tensor* Typed(const void* tensor) { return static_cast<const Tensor*>(tensor); }

  std::shared_ptr<void> UploadAny(const HostTensor& values, const Spec& spec) final {
    return std::make_shared<Tensor>(Upload(values, spec));
  }
  std::shared_ptr<void> CallAny(const Step& step, const std::vector<void*>& inputs) final {
    Inputs typed;
    for (const void* input : inputs) typed.push_back(Typed(input));
    return std::make_shared<Tensor>(Call(step, typed));
  }
  HostTensor DownloadAny(const void* tensor) final { return Download(*Typed(tensor)); }
  std::optional<Spec> DescribeAny(const void* tensor) final { return Describe(*Typed(tensor)); }
};

// For kernels that work on plain arrays. Only Call is left to write.
class HostTarget : public Target<HostTensor> {
 public:
  explicit HostTarget(Claims claims) : Target(std::move(claims)) {}

  HostTensor Upload(const HostTensor& values, const Spec& /*spec*/) override { return values; }
  HostTensor Download(const HostTensor& tensor) override { return tensor; }
};

// As the flags of `tilefuzz run`. Without `time`, the same options always try the same cases.
struct Options {
  std::vector<std::string> ops = {};  // If empty, all of the target's.
  std::string where = {};
  int64_t seed = 1;
  int64_t cases = 2000;
  std::optional<std::chrono::milliseconds> time = {};  // Ends the search sooner.
  int64_t max_elements = 65536;
  std::string chip = {};  // A name or a JSON file. If empty, wormhole_n150.
  // Prints each upload and call to stderr before it is made, to show which one crashes or hangs.
  bool trace = false;
};

struct Finding {
  std::string id;
  std::string op;
  std::string property;
  std::string rule;  // An expression for the calls that fail, if one was found.
  std::string json;  // The shrunk case, for Replay and for the `tilefuzz` program.
};

struct Result {
  // At least one case was checked, and none failed, missed its expectation or ended in `error`.
  bool ok = false;
  int64_t cases = 0;
  std::vector<Finding> findings;
  std::string report;  // Human-readable: EXPECT_TRUE(result.ok) << result.report;
};

// Both run the target on the calling thread, and write no file. They throw std::invalid_argument,
// with the cause, if the claims, the options or a file are bad.

// Draws and checks cases, and shrinks and explains each failure.
[[nodiscard]] Result Fuzz(AnyTarget& target, const Options& options = {});
// Checks saved cases: a .json file, a .jsonl file, or a folder of them.
[[nodiscard]] Result Replay(AnyTarget& target, const std::string& path);

}  // namespace tilefuzz_v1

namespace tilefuzz {
using namespace ::tilefuzz_v1;  // NOLINT(google-build-using-namespace)
}  // namespace tilefuzz
