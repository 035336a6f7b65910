# The target that runs in a Python process. The binary carries the Python package.

set(python_root ${CMAKE_CURRENT_SOURCE_DIR}/python)
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS
     python/tilefuzz/*.py python/tilefuzz/*.json python/tilefuzz/*.yaml)
tilefuzz_embed_with_paths(${CMAKE_CURRENT_BINARY_DIR}/python_package.inc ${python_root}
                          ${python_root}/run_worker.py ${python_root}/set_up_ttnn.py
                          ${python_files})

add_subdirectory(ttnn/watchdog)
set(embed_bytes ${PROJECT_SOURCE_DIR}/cmake/embed_bytes.cmake)
set(watchdog_inc ${CMAKE_CURRENT_BINARY_DIR}/ttsim_watchdog.inc)
add_custom_command(OUTPUT ${watchdog_inc} DEPENDS ttsim_watchdog ${embed_bytes}
                   COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:ttsim_watchdog>
                           -DOUTPUT=${watchdog_inc} -P ${embed_bytes})

tilefuzz_library(worker
  SOURCES ttnn/cardless_target.cc ttnn/installation.cc worker_channel.cc worker_log.cc
          worker_messages.cc worker_package.cc worker_supervisor.cc worker_target.cc ${watchdog_inc}
  PUBLIC tilefuzz::core)
target_include_directories(tilefuzz_worker PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(STRINGS ${python_root}/tilefuzz/ttnn/releases.py tested_ttnn REGEX "^TESTED = ")
string(REGEX MATCH "\".*\"" tested_ttnn "${tested_ttnn}")
set_source_files_properties(ttnn/installation.cc PROPERTIES
                            COMPILE_DEFINITIONS TILEFUZZ_TESTED_TTNN=${tested_ttnn})

if(TILEFUZZ_TESTS)
  function(tilefuzz_has_numpy result python)
    execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE failed ERROR_QUIET)
    if(failed)
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endfunction()
  find_program(TILEFUZZ_PYTHON python3 VALIDATOR tilefuzz_has_numpy
               DOC "The Python, with NumPy, that the worker's tests and benchmark run")

  tilefuzz_test(worker SOURCES worker_target_test.cc LINK tilefuzz::worker)
  target_compile_definitions(worker_test PRIVATE TILEFUZZ_PYTHON="${TILEFUZZ_PYTHON}")
  add_subdirectory(${PROJECT_SOURCE_DIR}/bench ${PROJECT_BINARY_DIR}/bench)
endif()
