tilefuzz_library(cli USES reports/terminal reports/html reports/export)
tilefuzz_library(cli/progress USES cli)
tilefuzz_library(cli/commands USES cli/progress corpus/import)

add_executable(tilefuzz main/command_line.cc main/main.cc)
tilefuzz_set_options(tilefuzz)
target_link_libraries(tilefuzz PRIVATE tilefuzz_cli_commands CLI11::CLI11)
# Cases make many small allocations. The sanitizers bring their own allocator.
if(NOT TILEFUZZ_SANITIZE)
  # It must replace only malloc: its operator new aborts where libstdc++'s throws.
  target_link_libraries(tilefuzz PRIVATE stdc++ mimalloc)
  target_compile_definitions(tilefuzz PRIVATE TILEFUZZ_MIMALLOC)
endif()
set_target_properties(tilefuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
