add_executable(tilefuzz
  baseline.cc checked_case.cc corpus.cc diff.cc explain.cc export.cc generate.cc heap.cc import.cc
  known.cc list.cc main.cc measure.cc merge.cc options.cc outputs.cc progress_line.cc recorder.cc
  replay.cc report.cc results.cc run.cc run_watcher.cc score.cc score_rules.cc setup.cc setup_ttnn.cc
  show.cc shrink.cc)
tilefuzz_set_options(tilefuzz)
target_link_libraries(tilefuzz PRIVATE
  tilefuzz::importers
  tilefuzz::reports tilefuzz::model_target tilefuzz::worker absl::time CLI11::CLI11 TBB::tbb)
set_target_properties(tilefuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TILEFUZZ_SANITIZE)
  set_source_files_properties(heap.cc PROPERTIES COMPILE_DEFINITIONS TILEFUZZ_SANITIZED)
endif()
