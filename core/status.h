// Brief ways to make and pass on an absl::Status.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/text.h"

namespace tilefuzz {

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(Cat(parts...));
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

// The same error, with "context: " before its message.
inline absl::Status Within(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), Cat(context, ": ", MessageOf(status))};
}

}  // namespace tilefuzz

#define TILEFUZZ_JOIN_TOKENS(a, b) a##b
#define TILEFUZZ_JOIN(a, b) TILEFUZZ_JOIN_TOKENS(a, b)

#define RETURN_IF_ERROR(expression) \
  if (absl::Status error_to_return = (expression); !error_to_return.ok()) return error_to_return

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument may be a declaration.
#define ASSIGN_OR_RETURN(declaration, expression)                                               \
  auto TILEFUZZ_JOIN(result_, __LINE__) = (expression);                                         \
  if (!TILEFUZZ_JOIN(result_, __LINE__).ok()) return TILEFUZZ_JOIN(result_, __LINE__).status(); \
  declaration = *std::move(TILEFUZZ_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
