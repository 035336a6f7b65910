// A kernel is a coroutine that runs on one core until it must wait for a circular buffer:
//
//   Kernel ReadPages(Core& core, const PageStream& args) {
//     for (const int64_t page : core.work()) {
//       core.Read(args.operand, page, co_await core.Reserve(args.buffer));
//       core.Push(args.buffer);
//     }
//   }
//
// It sees its core and its compile-time arguments, and never a tensor or a spec.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace tilefuzz {

class Kernel {
 public:
  struct promise_type {
    Kernel get_return_object() { return Kernel(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { error = std::current_exception(); }

    std::exception_ptr error;
  };

  Kernel(Kernel&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Kernel& operator=(Kernel&&) = delete;
  ~Kernel() {
    if (handle_) handle_.destroy();
  }

  bool done() const { return handle_.done(); }

  // Runs until the kernel waits or ends, and passes on what it throws.
  void Resume() {
    handle_.resume();
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Kernel(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace tilefuzz
