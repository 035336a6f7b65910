# How every library and test of the project is declared.

function(tilefuzz_set_options target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # No fused multiply-add: a saved case must give the same verdict on every machine.
  # Nothing reads errno or the floating-point flags, and keeping them would stop loops vectorising.
  # g++ 12 gives false -Wrestrict warnings inside std::string (its bug 105329).
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                         -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-restrict
                         $<$<BOOL:${TILEFUZZ_WERROR}>:-Werror>)
  if(TILEFUZZ_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${TILEFUZZ_SANITIZE}
                           -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${TILEFUZZ_SANITIZE})
  endif()
  # Optimising these under a sanitizer takes far longer than it saves their tests.
  if(TILEFUZZ_SANITIZE AND
     CMAKE_CURRENT_SOURCE_DIR MATCHES "/(cli|corpus|fuzz|library|reports|sweeps|tools)$")
    target_compile_options(${target} PRIVATE -O0)
  endif()
  if(TILEFUZZ_SANITIZE MATCHES fuzzer)
    # Edges guide libFuzzer well enough, and tracing each comparison would slow every kernel.
    target_compile_options(${target} PRIVATE -fno-sanitize-coverage=trace-cmp,indirect-calls)
  endif()
endfunction()

# tilefuzz_library(NAME SOURCES a.cc ... [PUBLIC libraries...] [PRIVATE libraries...])
function(tilefuzz_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(tilefuzz_${name} STATIC ${arg_SOURCES})
  add_library(tilefuzz::${name} ALIAS tilefuzz_${name})
  tilefuzz_set_options(tilefuzz_${name})
  target_link_libraries(tilefuzz_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  set_property(GLOBAL APPEND PROPERTY TILEFUZZ_LAYERS tilefuzz_${name})
endfunction()

# tilefuzz_test(NAME SOURCES a_test.cc ... LINK libraries...). Tests run from the source root.
function(tilefuzz_test name)
  if(NOT TILEFUZZ_TESTS)
    return()
  endif()
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name}_test ${arg_SOURCES})
  tilefuzz_set_options(${name}_test)
  # The time goes into the libraries; optimising the tests' own code only slows the build.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main)
  include(GoogleTest)
  gtest_discover_tests(${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST
                       NO_PRETTY_VALUES PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")
endfunction()

function(tilefuzz_read_as_literal result path)
  file(READ ${path} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  set(${result} "R\"embedded(${text})embedded\"" PARENT_SCOPE)
endfunction()

# Writes the given files into `output` as a list of C++ raw string literals.
function(tilefuzz_embed output)
  set(items "")
  foreach(path ${ARGN})
    tilefuzz_read_as_literal(literal ${path})
    string(APPEND items "${literal},\n")
  endforeach()
  file(GENERATE OUTPUT ${output} CONTENT "${items}")
endfunction()

# The same as a list of pairs: each file's path from the folder `base`, and its contents.
function(tilefuzz_embed_with_paths output base)
  set(items "")
  foreach(path ${ARGN})
    tilefuzz_read_as_literal(literal ${path})
    file(RELATIVE_PATH name ${base} ${path})
    string(APPEND items "{\"${name}\", ${literal}},\n")
  endforeach()
  file(GENERATE OUTPUT ${output} CONTENT "${items}")
endfunction()
