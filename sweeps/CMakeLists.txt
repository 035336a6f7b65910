tilefuzz_library(sweeps
  SOURCES causes.cc
          confirm.cc
          coverage.cc
          diff.cc
          doubts.cc
          evidence.cc
          explain/choice.cc
          explain/clauses.cc
          explain/experiments.cc
          explain/explain.cc
          explain/learner.cc
          explain/mirrors.cc
          explain/nearest.cc
          explain/notebook.cc
          explain/rule.cc
          explain/table.cc
          explain/terms.cc
          explain/trials.cc
          explanation.cc
          findings.cc
          known_entries.cc
          known_replays.cc
          known_scopes.cc
          live_suite.cc
          measure.cc
          merge.cc
          message_counts.cc
          op_values.cc
          own_files.cc
          passed_cases.cc
          ration.cc
          retry.cc
          root.cc
          run_folder.cc
          run_plan.cc
          run_state.cc
          run_state_json.cc
          run_state_migration.cc
          runner.cc
          same_bug.cc
          score.cc
          score_rules.cc
          search.cc
          shrink.cc
          suite.cc
          suite_cases.cc
          suite_checks.cc
          summary.cc
          sweep_file.cc
          symptom.cc
          tally.cc
          target_choice.cc
          target_pool.cc
          time_plan.cc
          triage.cc
          triage_rules.cc
  PUBLIC tilefuzz::properties tilefuzz::corpus tilefuzz::model_target
  PRIVATE tilefuzz::worker TBB::tbb absl::time)

tilefuzz_test(sweeps SOURCES sweeps_test.cc LINK tilefuzz::sweeps tilefuzz::testing)

if(TILEFUZZ_SANITIZE MATCHES thread)
  set_source_files_properties(target_pool.cc PROPERTIES COMPILE_OPTIONS
    -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/thread_sanitizer_ignores.txt)
endif()

if(TILEFUZZ_SANITIZE)
  file(GLOB learner explain/*.cc)
  set_source_files_properties(${learner} PROPERTIES COMPILE_OPTIONS -O1)
endif()
