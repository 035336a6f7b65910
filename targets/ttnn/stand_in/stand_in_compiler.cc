// A library that does in TTNN's own process what the mock device's stand-in for the kernel compiler
// does (cardless/mock.py). Starting that script for every build costs as much as all of TTNN's
// work.
#include <dlfcn.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace tilefuzz {
namespace {

template <typename Function>
Function* InLibc(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

// False if the command is another one, or a file cannot be written. It must then be run.
bool AnswerBuild(const std::vector<std::string>& command) {
  const char* const compiler = std::getenv("TILEFUZZ_STAND_IN_COMPILER");
  if (compiler == nullptr || std::ranges::count(command, compiler) == 0) return false;
  const auto after = [&](const char* flag) {
    const auto found = std::find(command.rbegin(), command.rend(), flag);
    return found == command.rend() || found == command.rbegin() ? "" : *std::prev(found);
  };
  const auto write = [](const std::string& path, const std::string& text) {
    return path.empty() || (path.starts_with('/') && (std::ofstream(path) << text).flush().good());
  };
  static const std::string& program = *new std::string(
      std::istreambuf_iterator(std::ifstream(std::string(compiler) + ".elf").rdbuf()), {});
  const std::string output = after("-o");
  return !output.empty() && !program.empty() && write(output, program) &&
         write(after("-MF"), output + ": " + compiler + "\n") && write(after(">>"), "");
}

}  // namespace
}  // namespace tilefuzz

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int system(const char* command) {
  std::istringstream words(command == nullptr ? "" : command);
  if (tilefuzz::AnswerBuild({std::istream_iterator<std::string>(words), {}})) return 0;
  return tilefuzz::InLibc<decltype(system)>(__func__)(command);
}

int posix_spawnp(pid_t* child, const char* file, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, char* const* words, char* const* variables) {
  std::vector<std::string> command;
  for (char* const* word = words; *word != nullptr; ++word) command.emplace_back(*word);
  if (tilefuzz::AnswerBuild(command)) {
    // TTNN waits for a process, so it gets one that has ended.
    const pid_t ended = vfork();  // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (ended == 0) _exit(0);
    *child = ended;
    if (ended > 0) return 0;
  }
  return tilefuzz::InLibc<decltype(posix_spawnp)>(__func__)(child, file, actions, attributes, words,
                                                            variables);
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
