# What find_package(tilefuzz) reads. It defines tilefuzz::tilefuzz, the static library, and
# tilefuzz::program, the command line.
include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(pugixml)
find_dependency(rapidcheck)
find_dependency(TBB)
find_dependency(PkgConfig)
pkg_check_modules(xxhash QUIET IMPORTED_TARGET libxxhash)
if(NOT xxhash_FOUND)
  set(tilefuzz_FOUND FALSE)
  set(tilefuzz_NOT_FOUND_MESSAGE "tilefuzz needs libxxhash, which pkg-config does not find")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/tilefuzz-targets.cmake)
