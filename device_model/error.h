// The device model's errors. Like TTNN, it throws them; targets/model/ catches them.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/status.h"

namespace tilefuzz {

class DeviceError : public std::runtime_error {
 public:
  enum class Kind : uint8_t {
    kRefused,
    kOutOfL1,
    kOutOfDram,
    kMemoryViolation,
    kHang,
    kTooLargeToModel,
  };

  // Words in `message` tell one failure from another; its numbers, and `detail`, do not.
  DeviceError(Kind error_kind, const std::string& message, std::string error_detail = "")
      : std::runtime_error(message), kind(error_kind), detail(std::move(error_detail)) {}

  Kind kind;
  std::string detail;
  std::string program;  // The one that was running, if any.
};

template <typename... Parts>
[[noreturn]] void Refuse(const Parts&... parts) {
  throw DeviceError(DeviceError::Kind::kRefused, Cat(parts...));
}

template <typename... Parts>
void Require(bool condition, const Parts&... parts) {
  if (!condition) Refuse(parts...);
}

inline void Require(const absl::Status& status) {
  if (!status.ok()) Refuse(MessageOf(status));
}

// By value, so that a check in a hot loop leaves its numbers in registers.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void ReportViolation(Parts... parts) {
  throw DeviceError(DeviceError::Kind::kMemoryViolation, Cat(parts...));
}

}  // namespace tilefuzz
