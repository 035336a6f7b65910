// Tells ThreadSanitizer of an order that oneTBB keeps where it cannot see, since that library is
// not built with it. In any other build this does nothing. Claim only an order that oneTBB
// promises: a false claim would hide real races.
#pragma once

#include "absl/base/config.h"

#ifdef ABSL_HAVE_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace tilefuzz {

// What a thread did before it handed a thing over comes before what another does after taking it.
inline void ReleaseForSanitizer([[maybe_unused]] const void* thing) {
#ifdef ABSL_HAVE_THREAD_SANITIZER
  __tsan_release(const_cast<void*>(thing));
#endif
}

inline void AcquireForSanitizer([[maybe_unused]] const void* thing) {
#ifdef ABSL_HAVE_THREAD_SANITIZER
  __tsan_acquire(const_cast<void*>(thing));
#endif
}

// Takes a thing over for as long as it lives.
class SanitizerScope {
 public:
  explicit SanitizerScope(const void* thing) : thing_(thing) { AcquireForSanitizer(thing_); }
  SanitizerScope(const SanitizerScope&) = delete;
  SanitizerScope& operator=(const SanitizerScope&) = delete;
  ~SanitizerScope() { ReleaseForSanitizer(thing_); }

 private:
  const void* thing_;
};

}  // namespace tilefuzz
