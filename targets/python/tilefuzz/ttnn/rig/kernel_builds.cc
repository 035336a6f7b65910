// Avoids compiling: firmware comes from the set-up, and a dry chip loads stand-ins for kernels.
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "linkage.h"

#define TILEFUZZ_BUILD "_ZNK2tt8tt_metal13JitBuildState5buildEPKNS0_16JitBuildSettingsE"
#define TILEFUZZ_LOAD_BINARY                                                     \
  "_ZN2tt4llrt15get_risc_binaryESt17basic_string_viewIcSt11char_traitsIcEEN6ll_" \
  "api6memory7LoadingE"

namespace tilefuzz::rig {
namespace {

// A folder with one ELF file for each of the five processors, or null if kernels are compiled.
const char* StandIns() { return std::getenv("TILEFUZZ_RIG_STAND_INS"); }

// Reports why `binary` was not built, and takes back Metal's mark that it was.
[[noreturn]] void ThrowBuildFailure(const std::filesystem::path& binary) {
  std::filesystem::remove(binary.parent_path().parent_path() / ".SUCCESS");
  std::ifstream log(binary.parent_path() / "build.log");
  for (std::string line; std::getline(log, line);) {
    if (line.find("error") != std::string::npos) {
      throw std::runtime_error("a kernel does not compile: " + line);
    }
  }
  StopRig("the kernel compiler failed and gave no reason");
}

}  // namespace

void Build(const void* state, const void* kernel_settings) asm(TILEFUZZ_BUILD);
void Build(const void* state, const void* kernel_settings) {
  static auto* const original = Original(kMetalLibrary, TILEFUZZ_BUILD, Build);
  const bool is_firmware = kernel_settings == nullptr;
  if (is_firmware) {
    if (std::getenv("TILEFUZZ_RIG_BUILD_FIRMWARE") != nullptr) original(state, nullptr);
  } else if (StandIns() == nullptr) {
    try {
      original(state, kernel_settings);
    } catch (const std::runtime_error&) {
      // Reported on loading. Thrown from here, it would make the next use of this kernel wait for
      // ever for the build to end.
    }
  }
}

const void* LoadBinary(std::string_view path, int loading) asm(TILEFUZZ_LOAD_BINARY);
const void* LoadBinary(std::string_view path, int loading) {
  static auto* const original = Original(kMetalLibrary, TILEFUZZ_LOAD_BINARY, LoadBinary);
  // Told by the end of the path, `firmware/<processor>/<file>`: its start is the user's choice.
  const size_t file = path.rfind('/');
  const bool is_firmware = path.substr(0, path.rfind('/', file - 1)).ends_with("/firmware");
  if (is_firmware) return original(path, loading);
  if (StandIns() != nullptr) return original(StandIns() + std::string(path.substr(file)), loading);
  if (!std::filesystem::exists(path)) ThrowBuildFailure(path);
  return original(path, loading);
}

}  // namespace tilefuzz::rig
