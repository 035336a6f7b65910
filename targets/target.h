// The interface through which the properties reach an op library: the model, or one in a worker
// process.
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
#include "core/tensor/host_tensor.h"
#include "core/tensor/precision.h"

namespace tilefuzz {

// What a target says of itself. Only the properties that it can answer are checked.
struct TargetInfo {
  std::string name;
  std::string version;
  std::vector<std::string> ops;
  // For each op that has limits, an expression: the valid calls that must not be refused.
  std::map<std::string, std::string, std::less<>> domain;
  Precision precision;
  // The chip that its device is, for which cases are drawn unless the user names one. May be empty.
  std::string chip;

  bool computes_values = true;
  // It refuses invalid shard specs, row-major block floats and misplaced host inputs.
  bool validates_placement = false;
  bool fills_padding = false;      // Upload obeys Input::padding.
  bool has_program_cache = false;  // BeginCase obeys CaseOptions::program_cache.
  bool fills_free_memory = false;  // BeginCase obeys CaseOptions::stale_memory.
  // A shapes-only case costs little however large its tensors are, so large ones are drawn.
  bool takes_large_shapes = false;
  // It runs in a process of its own. A failure is confirmed in a fresh one before it is believed.
  bool isolated = false;
  // It detects hangs and bad accesses by itself, and promises to make do with 3/4 of L1.
  bool is_model = false;
  // A case takes about a second, so only a sample of cases is run twice.
  bool slow = false;
  int max_workers = 0;  // 0 is no limit.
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

// A tensor that the target holds until the next case begins.
enum class Handle : int {};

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
  virtual Answer<Handle> Upload(const Input& tensor, const HostTensor& values) = 0;
  // The step has every argument spelled out, and a sharded memory has its shard shape.
  virtual Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) = 0;
  virtual Description Describe(Handle tensor) = 0;
  // Only observes: the next step gets the same tensor, padding and all.
  virtual Answer<HostTensor> Download(Handle tensor) = 0;

  virtual Activity activity() const { return {}; }
  // Makes the next case start from a state that no earlier case has touched.
  virtual void Restart() {}
};

// Starts one instance of a target. It may be called from several threads at once.
using TargetFactory = std::function<absl::StatusOr<std::unique_ptr<Target>>()>;

}  // namespace tilefuzz
