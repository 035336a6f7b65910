# How every library and test of the project is declared.

# Holds the .inc files that the build writes.
set(TILEFUZZ_GENERATED ${PROJECT_BINARY_DIR}/generated)

function(tilefuzz_set_options target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${TILEFUZZ_GENERATED})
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

# The library of one folder: tilefuzz_library(core/tensor [USES folders...] [LINK libraries...]).
# Its files may include only the folders that it uses, directly or not; and those
# must be declared before it. FILES lists them where they are not simply those of the folder, less its tests.
function(tilefuzz_library folder)
  cmake_parse_arguments(arg "" "" "USES;LINK;FILES" ${ARGN})
  if(NOT arg_FILES)
    tilefuzz_files_of(arg_FILES ${folder})
  endif()
  tilefuzz_targets_of(target ${folder})
  tilefuzz_targets_of(used ${arg_USES})
  add_library(${target} STATIC ${arg_FILES})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)  # Some have only headers.
  tilefuzz_set_options(${target})
  target_link_libraries(${target} PUBLIC ${used} ${arg_LINK})
  set_property(GLOBAL APPEND PROPERTY TILEFUZZ_LIBRARIES ${target})
  tilefuzz_check_includes(${folder} "${arg_USES}" "${arg_FILES}")
  tilefuzz_compile_by_folder(${target} "${arg_FILES}")
endfunction()

# Makes the build fail if one of `files` includes a header of a folder that it does not use.
function(tilefuzz_check_includes folder uses files)
  set(allowed ${files})
  foreach(used ${uses})
    get_property(known GLOBAL PROPERTY TILEFUZZ_VISIBLE_FROM_${used} SET)
    if(NOT known)
      message(FATAL_ERROR "${folder} uses ${used}, which is not declared before it")
    endif()
    get_property(visible GLOBAL PROPERTY TILEFUZZ_VISIBLE_FROM_${used})
    list(APPEND allowed ${visible})
  endforeach()
  list(FILTER allowed INCLUDE REGEX "\\.h$")
  list(REMOVE_DUPLICATES allowed)
  set_property(GLOBAL PROPERTY TILEFUZZ_VISIBLE_FROM_${folder} "${allowed}")

  tilefuzz_targets_of(target ${folder})
  set(lists ${TILEFUZZ_GENERATED}/${target}.cmake)
  set(check ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  file(GENERATE OUTPUT ${lists} CONTENT "set(files [[${files}]])\nset(allowed [[${allowed}]])\n")
  add_custom_command(OUTPUT ${lists}.checked DEPENDS ${files} ${lists} ${check}
                     COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${folder}
                             -DLISTS=${lists} -P ${check}
                     COMMENT "Checking the includes of ${folder}" VERBATIM)
  target_sources(${target} PRIVATE ${lists}.checked)
endfunction()

# Most of a file's compile time goes into the headers that its neighbours include too, so the files
# of a folder are compiled together. Their local names must therefore differ.
function(tilefuzz_compile_by_folder target files)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TILEFUZZ_UNITY} UNITY_BUILD_MODE GROUP)
  # g++ takes an included source file for a header, and warns of its anonymous namespace.
  target_compile_options(${target} PRIVATE
                         $<$<AND:$<CXX_COMPILER_ID:GNU>,$<BOOL:${TILEFUZZ_UNITY}>>:-Wno-subobject-linkage>)
  foreach(file ${files})
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

function(tilefuzz_files_of result folder)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cc
                                    ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  list(FILTER files EXCLUDE REGEX "_test\\.cc$")
  set(${result} ${files} PARENT_SCOPE)
endfunction()

function(tilefuzz_targets_of result)
  list(TRANSFORM ARGN REPLACE / _ OUTPUT_VARIABLE targets)
  list(TRANSFORM targets PREPEND tilefuzz_)
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# tilefuzz_test(NAME SOURCES a_test.cc ... USES folders...). Tests run from the source root.
function(tilefuzz_test name)
  if(NOT TILEFUZZ_TESTS)
    return()
  endif()
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  tilefuzz_targets_of(used ${arg_USES})
  add_executable(${name}_test ${arg_SOURCES})
  tilefuzz_set_options(${name}_test)
  # The time goes into the libraries; optimising the tests' own code only slows the build.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${used} GTest::gmock GTest::gtest_main)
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
  file(GENERATE OUTPUT ${TILEFUZZ_GENERATED}/${output} CONTENT "${items}")
endfunction()

# The same as a list of pairs: each file's path from the folder `base`, and its contents.
# Those are `sv` literals, since measuring so much text would pass clang's limit for constants.
function(tilefuzz_embed_with_paths output base)
  set(items "")
  foreach(path ${ARGN})
    tilefuzz_read_as_literal(literal ${path})
    file(RELATIVE_PATH name ${base} ${path})
    string(APPEND items "{\"${name}\", ${literal}sv},\n")
  endforeach()
  file(GENERATE OUTPUT ${TILEFUZZ_GENERATED}/${output} CONTENT "${items}")
endfunction()
