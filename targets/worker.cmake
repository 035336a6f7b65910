# The target that runs in a Python process. The binary carries the Python package.

set(python_root ${CMAKE_CURRENT_SOURCE_DIR}/python)
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS
     python/tilefuzz/*.py python/tilefuzz/*.json python/tilefuzz/*.yaml
     python/tilefuzz/*.cc python/tilefuzz/*.h)
tilefuzz_embed_with_paths(${CMAKE_CURRENT_BINARY_DIR}/python_package.inc ${python_root}
                          ${python_root}/run_worker.py ${python_files})

tilefuzz_library(worker
  SOURCES worker_channel.cc worker_log.cc worker_messages.cc worker_package.cc worker_supervisor.cc
          worker_target.cc
  PUBLIC tilefuzz::core)
target_include_directories(tilefuzz_worker PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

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
