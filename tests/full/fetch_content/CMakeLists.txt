# An outside project that builds tilefuzz as a part of itself. install_test.py gives it its sources.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(tilefuzz GIT_REPOSITORY ${TILEFUZZ_URL} GIT_TAG main)
# A subproject must do without these.
set(CMAKE_DISABLE_FIND_PACKAGE_CLI11 ON)
set(CMAKE_DISABLE_FIND_PACKAGE_GTest ON)
set(CMAKE_DISABLE_FIND_PACKAGE_benchmark ON)
FetchContent_MakeAvailable(tilefuzz)
set(CMAKE_DISABLE_FIND_PACKAGE_GTest OFF)
find_package(GTest REQUIRED)

add_executable(outside_test library_test.cc example_test.cc)
target_link_libraries(outside_test PRIVATE tilefuzz::tilefuzz GTest::gmock GTest::gtest_main)
