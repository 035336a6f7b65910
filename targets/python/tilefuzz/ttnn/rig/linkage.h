// Reaching the functions that the rig replaces or calls, and stopping when the rig itself breaks.
//
// A replacement is an ordinary function that takes the original's mangled name through an `asm`
// label, so the rig needs none of TTNN's headers. A member's first parameter is its `this`.
#ifndef TILEFUZZ_TARGETS_PYTHON_TILEFUZZ_TTNN_RIG_LINKAGE_H_
#define TILEFUZZ_TARGETS_PYTHON_TILEFUZZ_TTNN_RIG_LINKAGE_H_

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

namespace tilefuzz::rig {

inline constexpr char kMetalLibrary[] = "libtt_metal.so";
inline constexpr char kDriverLibrary[] = "libdevice.so";

// The adapter lists this prefix among the texts that do not blame the op.
[[noreturn]] inline void StopRig(const char* reason) {
  std::fprintf(stderr, "tilefuzz rig broke: %s\n", reason);
  std::_Exit(1);
}

template <typename Function>
Function* Lookup(void* library, const char* name) {
  void* address = library == nullptr ? nullptr : dlsym(library, name);
  if (address == nullptr) StopRig(name);
  return reinterpret_cast<Function*>(address);
}

// The function that `replacement` hides. Python loads TTNN's libraries privately, which puts them
// out of the reach of RTLD_NEXT.
template <typename Function>
Function* Original(const char* soname, const char* mangled_name, Function& /*replacement*/) {
  return Lookup<Function>(dlopen(soname, RTLD_NOW | RTLD_NOLOAD), mangled_name);
}

}  // namespace tilefuzz::rig

#endif  // TILEFUZZ_TARGETS_PYTHON_TILEFUZZ_TTNN_RIG_LINKAGE_H_
