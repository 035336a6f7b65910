# The binary carries the Python package, and the watchdog that it loads into ttsim.
set(python_root ${CMAKE_CURRENT_SOURCE_DIR}/python)
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS
     python/tilefuzz/*.py python/tilefuzz/*.json python/tilefuzz/*.yaml)
tilefuzz_embed_with_paths(python_package.inc ${python_root}
                          ${python_root}/run_worker.py ${python_root}/set_up_ttnn.py
                          ${python_root}/record.py ${python_files})
add_subdirectory(ttnn/watchdog)
set(embed_bytes ${PROJECT_SOURCE_DIR}/cmake/embed_bytes.cmake)
set(watchdog_inc ${TILEFUZZ_GENERATED}/ttsim_watchdog.inc)
add_custom_command(OUTPUT ${watchdog_inc} DEPENDS ttsim_watchdog ${embed_bytes}
                   COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:ttsim_watchdog>
                           -DOUTPUT=${watchdog_inc} -P ${embed_bytes})
add_custom_target(embedded_watchdog DEPENDS ${watchdog_inc})

tilefuzz_library(targets USES core/case)
tilefuzz_library(targets/model USES targets ops/plan ops/spec)
tilefuzz_library(targets/worker USES targets ops/bindings features)
tilefuzz_library(targets/ttnn USES targets/worker)
add_dependencies(tilefuzz_targets_worker embedded_watchdog)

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
