tilefuzz_library(sweeps/pool USES properties LINK TBB::tbb)
tilefuzz_library(sweeps/settings USES sweeps/pool generators corpus/known targets/model targets/ttnn)
tilefuzz_library(sweeps/tally USES properties generators/steering)
tilefuzz_library(sweeps/state USES sweeps/settings sweeps/tally triage/group)
tilefuzz_library(sweeps/suite USES sweeps/state)
tilefuzz_library(sweeps/search USES sweeps/suite)
tilefuzz_library(sweeps USES sweeps/search triage/explain)
tilefuzz_library(sweeps/score USES triage/explain targets/model properties/spoiler)

tilefuzz_test(sweeps SOURCES search/search_test.cc sweeps_test.cc
              USES sweeps sweeps/score properties/testing)

if(TILEFUZZ_SANITIZE MATCHES thread)
  target_compile_options(tilefuzz_sweeps_pool PRIVATE
    -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/pool/thread_sanitizer_ignores.txt)
endif()
