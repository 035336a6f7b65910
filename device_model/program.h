// A program is plain data: circular-buffer sizes, kernels with their compile-time arguments, the
// operands' page maps, and each core's work.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "device_model/core.h"

namespace tilefuzz {

// A program's key in the program cache, together with its name. The op chooses it. Anything that
// the program holds and the key leaves out is a bug that takes two calls to show.
class Key {
 public:
  template <typename... Parts>
  explicit Key(const Parts&... parts) {
    (Add(parts), ...);
  }

  template <typename T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  Key& Add(T value) {
    hash_ = std::rotl((hash_ ^ static_cast<uint64_t>(value)) * 0x9e3779b97f4a7c15, 29);
    return *this;
  }
  Key& Add(double value) { return Add(std::bit_cast<uint64_t>(value)); }
  Key& Add(std::string_view text) { return Add(std::hash<std::string_view>()(text)); }
  Key& Add(const Dims& dims);
  Key& Add(const MemoryConfig& memory);
  Key& Add(const TensorSpec& spec);
  Key& Add(const Key& other) { return Add(other.hash_); }

  uint64_t hash() const { return hash_; }

 private:
  uint64_t hash_ = 1;
};

struct CoreWork {
  CoreCoord core;
  Work work;
};

// The part of a program that a cache hit reuses.
struct CompiledProgram {
  struct BufferSize {
    int64_t page_bytes;
    int64_t pages;
  };

  std::vector<BufferSize> buffers;
  std::vector<std::shared_ptr<const PageMap>> page_maps;
  std::vector<int64_t> addresses;  // At the first launch.
  std::vector<std::function<Kernel(Core&)>> kernels;
};

class Program {
 public:
  // `name` is that of the plan's variant, such as "unary.shards".
  Program(std::string name, const Key& key) : name_(std::move(name)), key_(name_, key) {}

  OperandId AddInput(const Tensor& tensor) { return AddOperand(tensor, false); }
  OperandId AddOutput(const Tensor& tensor) { return AddOperand(tensor, true); }

  // The buffer starts at an aligned address. That its other pages do is up to the caller.
  BufferId AddCircularBuffer(int64_t page_bytes, int64_t pages) {
    compiled_.buffers.push_back({page_bytes, pages});
    return static_cast<BufferId>(compiled_.buffers.size() - 1);
  }

  template <typename Arguments>
  void AddKernel(Kernel (*kernel)(Core&, const Arguments&), std::type_identity_t<Arguments> args) {
    static_assert(std::is_trivially_copyable_v<Arguments>, "a kernel's arguments are plain data");
    compiled_.kernels.emplace_back([kernel, args](Core& core) { return kernel(core, args); });
  }

  // See work_split.h.
  void SetWork(std::vector<CoreWork> work) { work_ = std::move(work); }

 private:
  friend class Device;

  OperandId AddOperand(const Tensor& tensor, bool is_output);

  std::string name_;
  Key key_;
  CompiledProgram compiled_;
  std::vector<const Allocation*> outputs_;
  std::vector<CoreWork> work_;
};

}  // namespace tilefuzz
