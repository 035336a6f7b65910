tilefuzz_library(sweeps
  SOURCES confirm.cc run_folder.cc run_state.cc runner.cc shrink.cc target_pool.cc
  PUBLIC tilefuzz::properties tilefuzz::corpus
  PRIVATE TBB::tbb absl::time)
