# The binary carries the Python package, and two libraries that it loads into TTNN.
set(python_root ${CMAKE_CURRENT_SOURCE_DIR}/python)
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS
     python/tilefuzz/*.py python/tilefuzz/*.json python/tilefuzz/*.yaml)
tilefuzz_embed_with_paths(python_package.inc ${python_root}
                          ${python_root}/run_worker.py ${python_root}/set_up_ttnn.py
                          ${python_root}/record.py ${python_files})

# These are loaded into TTNN's Python, so they have no sanitizer and link to none of our libraries.
find_package(Threads REQUIRED)
function(tilefuzz_embed_module name folder)
  tilefuzz_files_of(files ${folder})
  add_library(${name} MODULE ${files})
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -O2 -g0 -Wall -Wextra -Wshadow
                         $<$<BOOL:${TILEFUZZ_WERROR}>:-Werror>)
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set(embed_bytes ${PROJECT_SOURCE_DIR}/cmake/embed_bytes.cmake)
  set(bytes ${TILEFUZZ_GENERATED}/${name}.inc)
  add_custom_command(OUTPUT ${bytes} DEPENDS ${name} ${embed_bytes}
                     COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:${name}> -DOUTPUT=${bytes}
                             -P ${embed_bytes})
  add_custom_target(embedded_${name} DEPENDS ${bytes})
endfunction()
tilefuzz_embed_module(ttsim_watchdog targets/ttnn/watchdog)
tilefuzz_embed_module(stand_in_compiler targets/ttnn/stand_in)

tilefuzz_library(targets USES core/case)
tilefuzz_library(targets/model USES targets ops/plan ops/spec)
tilefuzz_library(targets/worker USES targets ops/bindings features)
tilefuzz_library(targets/ttnn USES targets/worker)
add_dependencies(tilefuzz_targets_worker embedded_ttsim_watchdog embedded_stand_in_compiler)

file(STRINGS ${python_root}/tilefuzz/ttnn/releases.py tested_ttnn REGEX "^TESTED = ")
string(REGEX MATCH "\".*\"" tested_ttnn "${tested_ttnn}")
target_compile_definitions(tilefuzz_targets_worker PRIVATE TILEFUZZ_TESTED_TTNN=${tested_ttnn})

if(TILEFUZZ_TESTS)
  # The worker's tests and benchmark need a Python with NumPy. The first on the PATH may have none.
  find_program(first_python python3 NO_CACHE)
  execute_process(COMMAND ${first_python} -c "import numpy" RESULT_VARIABLE lacks_numpy ERROR_QUIET)
  if(lacks_numpy)
    set(first_python /usr/bin/python3)
  endif()
  set(TILEFUZZ_PYTHON ${first_python} CACHE FILEPATH "The Python that the worker's tests run")

  tilefuzz_test(worker SOURCES worker/worker_target_test.cc USES targets/worker)
  target_compile_definitions(worker_test PRIVATE TILEFUZZ_PYTHON="${TILEFUZZ_PYTHON}")
endif()
