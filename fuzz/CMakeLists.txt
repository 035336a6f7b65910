tilefuzz_files_of(files fuzz)
list(FILTER files EXCLUDE REGEX "/fuzzer\\.cc$")
tilefuzz_library(fuzz FILES ${files} USES corpus/import reports/terminal reports/html reports/export)

tilefuzz_test(harness SOURCES harness_test.cc USES fuzz)

# Without libFuzzer it is still compiled, so that a change that breaks it shows at once.
add_library(fuzzer_entry OBJECT fuzzer.cc)
tilefuzz_set_options(fuzzer_entry)
target_link_libraries(fuzzer_entry PUBLIC tilefuzz_fuzz)

if(TILEFUZZ_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry -fsanitize=fuzzer)
  # Guidance by the mutator's own branches would only be noise.
  set_source_files_properties(mutate.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
