tilefuzz_files_of(files cli)
list(FILTER files EXCLUDE REGEX "/main\\.cc$")
tilefuzz_library(cli FILES ${files} USES reports/terminal reports/html reports/export
                 LINK CLI11::CLI11)
tilefuzz_library(cli/progress USES cli)
tilefuzz_library(cli/commands USES cli/progress corpus/import)

add_executable(tilefuzz main.cc)
tilefuzz_set_options(tilefuzz)
target_link_libraries(tilefuzz PRIVATE tilefuzz_cli_commands)
set_target_properties(tilefuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TILEFUZZ_SANITIZE)
  set_source_files_properties(heap.cc PROPERTIES COMPILE_DEFINITIONS TILEFUZZ_SANITIZED)
endif()
