# An outside project that uses an installed tilefuzz. install_test.py gives it its sources.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)

find_package(tilefuzz 0.1 REQUIRED)
find_package(GTest REQUIRED)

add_executable(outside_test library_test.cc example_test.cc)
target_compile_options(outside_test PRIVATE -Wall -Wextra -Werror)
target_link_libraries(outside_test PRIVATE tilefuzz::tilefuzz GTest::gmock GTest::gtest_main)

add_custom_target(version ALL COMMAND tilefuzz::program --version)
