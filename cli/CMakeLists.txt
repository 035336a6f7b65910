add_executable(tilefuzz
  corpus.cc generate.cc list.cc main.cc options.cc replay.cc run.cc score.cc setup.cc show.cc shrink.cc)
tilefuzz_set_options(tilefuzz)
target_link_libraries(tilefuzz PRIVATE
  tilefuzz::reports tilefuzz::model_target tilefuzz::worker absl::time CLI11::CLI11 TBB::tbb)
set_target_properties(tilefuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
