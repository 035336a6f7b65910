cmake_minimum_required(VERSION 3.25)
file(STRINGS core/version.h version REGEX kVersion)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(tilefuzz VERSION ${version} LANGUAGES CXX
        DESCRIPTION "A shape and layout property fuzzer for tile-based accelerators")

option(TILEFUZZ_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TILEFUZZ_WERROR "Treat compiler warnings as errors" OFF)
set(TILEFUZZ_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -fvect-cost-model=dynamic -DNDEBUG" CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
if(TILEFUZZ_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
endif()

include(cmake/targets.cmake)

# Each layer may use only those before it.
foreach(layer core device_model ops generators targets properties corpus sweeps reports cli)
  add_subdirectory(${layer})
endforeach()
if(TILEFUZZ_TESTS)
  add_subdirectory(tools)
endif()
