// The interface through which the properties reach an op library: the device model, or one in a
// worker process.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/case/case.h"
#include "core/status.h"
#include "core/tensor/chip.h"
#include "core/tensor/packed_tensor.h"
#include "core/tensor/precision.h"

namespace tilefuzz {

inline constexpr std::string_view kAllConfigs = "*";

// What a target says of itself. Only the properties that it can answer are checked.
struct TargetInfo {
  std::string name;
  std::string version;
  std::vector<std::string> ops;
  // It also has every op that comes with a binding, even one that is added after it has started.
  bool has_all_ops = false;
  bool calls_ttnn = false;
  // Its ops that cannot be fuzzed, and the described ones that it lacks, each with the reason.
  std::map<std::string, std::string, std::less<>> left_out;
  // For each op that has limits, an expression: the valid calls that must not be refused.
  std::map<std::string, std::string, std::less<>> domain;
  Precision precision;
  // The chip that its device is, for which cases are drawn unless the user names one. May be empty.
  std::string chip;

  // About how long a small case takes. The budgets of triage follow from it (triage/budgets.h). It
  // is declared, not measured, so that results do not depend on the machine.
  double seconds_per_case = 0.0002;
  int max_workers = 0;  // 0 is no limit.

  // What it can do.
  bool computes_values = true;
  // It refuses invalid shard specs, row-major block floats and misplaced host inputs.
  bool validates_placement = false;
  bool fills_padding = false;        // Upload obeys Input::padding.
  bool has_program_cache = false;    // BeginCase obeys CaseOptions::program_cache.
  bool fills_free_memory = false;    // BeginCase obeys CaseOptions::stale_memory.
  bool poisons_free_memory = false;  // Unless a case says otherwise, free memory holds NaN.
  bool takes_configs = false;        // Those from op files.
  // The class of the shipped config that it takes, or kAllConfigs. A call is made without the
  // others.
  std::string_view shipped_configs;
  bool takes_preallocated_outputs = false;
  bool chooses_shards = false;  // A step may ask for a strategy alone.
  // A shapes-only case costs little however large its tensors are, so large ones are drawn.
  bool takes_large_shapes = false;
  bool skips_kernels = false;    // It runs none in a shapes-only case.
  bool has_mock_device = false;  // A shapes-only case runs there, and costs far less.
  // A call with new kernels costs many times as much as one without, since they must be compiled.
  bool compiles_kernels = false;
  // It runs in a process of its own, which may crash, and which one case may damage for the next.
  bool isolated = false;
  bool detects_hangs = false;
  bool reports_programs = false;  // In Activity::programs and Problem::program.

  // What it promises, beyond what every target must do.
  bool keeps_natural_dtype = false;  // An output has the reference's dtype unless another is asked.
  bool fits_free_l1 = false;         // A call fits if its tensors leave three quarters of L1 free.
  // Even values that the reference leaves undetermined depend on nothing but the inputs.
  bool repeats_undetermined_values = false;

  // Only a sample of its cases is run twice, and its timeout is longer.
  bool slow() const { return seconds_per_case >= 0.5; }
};

// Why a target gave no result.
struct Problem {
  enum class Kind : uint8_t {
    kRefused,  // With a validation message.
    kInternalError,
    kOutOfL1,
    kOutOfDram,
    kMemoryViolation,
    kHang,
    kCrash,
    kNotATensor,   // What came back cannot be read as one.
    kUnsupported,  // The set-up cannot run this, which says nothing about the op.
    kTargetLost,   // It could not be started again. The run must end.
  };

  Kind kind = Kind::kRefused;
  // The words of `message` tell one failure from another; its numbers, and `detail`, do not.
  std::string message;
  std::string detail;
  std::string program;  // That raised it, if the target knows.
};

template <typename T>
class Answer {
 public:
  Answer(T value) : held_(std::move(value)) {}            // NOLINT(google-explicit-constructor)
  Answer(Problem problem) : held_(std::move(problem)) {}  // NOLINT(google-explicit-constructor)

  bool ok() const { return held_.index() == 0; }
  const Problem& problem() const { return std::get<Problem>(held_); }
  T& operator*() { return std::get<T>(held_); }
  T* operator->() { return &std::get<T>(held_); }

 private:
  std::variant<T, Problem> held_;
};

// A tensor that the target holds until the case ends.
enum class Handle : int {};

inline Handle HandleAfter(Handle first, size_t count) {
  return static_cast<Handle>(static_cast<size_t>(first) + count);
}

struct Description {
  struct Placement {
    PaddedShape padded_shape;
    DType dtype = DType::kBfloat16;
    Layout layout = Layout::kTile;
    MemoryConfig memory;
  };

  // Absent only if the target cannot tell it without downloading.
  std::optional<Shape> shape;
  std::optional<Placement> placement;
};

struct CaseOptions {
  const Chip* chip = nullptr;  // Lives until the next case begins.
  bool shapes_only = false;
  bool program_cache = true;           // It is cold when a case begins, and warm across its steps.
  std::optional<double> stale_memory;  // As in a Case.
};

// What ran since the case began, as far as the target can see.
struct Activity {
  std::vector<std::string> programs;
  int most_cores = 0;
  std::optional<int> cache_hits;
};

// One thread uses a target at a time. After a crash or a hang, the next BeginCase recovers.
class Target {
 public:
  virtual ~Target() = default;

  virtual const TargetInfo& info() const = 0;

  virtual std::optional<Problem> BeginCase(const CaseOptions& options) = 0;
  // A sharded memory has its shard shape. `values` are quantised, and empty if the case is
  // shapes-only or the target computes none.
  virtual Answer<Handle> Upload(const Input& tensor, const PackedTensor& values) = 0;
  // The step has every argument spelled out, and a sharded memory has its shard shape unless it
  // leaves that open. Preallocated outputs follow the inputs, also among the step's. This gives the
  // first output, and any others have the handles that come next.
  virtual Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) = 0;
  virtual Description Describe(Handle tensor) = 0;
  // Only observes: the next step gets the same tensor, padding and all.
  virtual Answer<PackedTensor> Download(Handle tensor) = 0;

  // The case's tensors are no longer needed.
  virtual void EndCase() {}

  virtual Activity activity() const { return {}; }
  // Makes the next case start from a state that no earlier case has touched.
  virtual void Restart() {}

  // These two are for a target that compiles kernels. Either gives null if that cannot be started.
  // A device that builds the same kernels for a case, as empty programs. This target owns it.
  virtual Target* MockDevice(const Chip& /*chip*/) { return nullptr; }
  // An instance that needs no device, and compiles the kernels of its cases into this one's cache.
  // It may be called from several threads, and while this one is in use.
  virtual std::unique_ptr<Target> StartCompiler(const Chip& /*chip*/) const { return nullptr; }

  // Of a mock device: names the kernels that it has built since the last call, but for `kept`.
  virtual std::optional<std::vector<std::string>> TakeKernels(
      std::span<const std::string> /*kept*/) {
    return std::nullopt;
  }
};

// Starts one instance of a target. It may be called from several threads at once.
using TargetFactory = std::function<absl::StatusOr<std::unique_ptr<Target>>()>;

}  // namespace tilefuzz
