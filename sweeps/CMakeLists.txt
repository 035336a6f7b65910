tilefuzz_library(sweeps
  SOURCES confirm.cc
          coverage.cc
          explanation.cc
          run_folder.cc
          run_state.cc
          runner.cc
          score.cc
          shrink.cc
          target_pool.cc
  PUBLIC tilefuzz::properties tilefuzz::corpus tilefuzz::model_target
  PRIVATE TBB::tbb absl::time)

tilefuzz_test(sweeps SOURCES sweeps_test.cc LINK tilefuzz::sweeps tilefuzz::testing)
