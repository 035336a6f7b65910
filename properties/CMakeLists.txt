tilefuzz_library(properties
  SOURCES case_run.cc case_run_checks.cc check.cc compare.cc expectation.cc harm.cc judge.cc
          memory_budget.cc mismatch.cc placement.cc stable_words.cc transcript.cc verdict.cc
          verdict_json.cc wrong_map.cc
  PUBLIC tilefuzz::generators
  PRIVATE absl::str_format)

if(TILEFUZZ_TESTS)
  tilefuzz_library(testing SOURCES spoiler.cc testing.cc
                   PUBLIC tilefuzz::properties tilefuzz::model_target)
endif()

tilefuzz_test(properties
              SOURCES expectation_test.cc gate_test.cc machine_test.cc properties_test.cc
                      spoiler_test.cc
              LINK tilefuzz::testing)
