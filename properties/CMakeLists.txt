tilefuzz_library(properties/compare USES features)
tilefuzz_library(properties USES properties/compare generators/edits targets)
tilefuzz_library(properties/spoiler USES properties)
if(TILEFUZZ_TESTS)
  tilefuzz_library(properties/testing
                   USES properties/spoiler generators generators/shrink targets/model)
endif()

tilefuzz_test(properties
  SOURCES compare/expectation_test.cc compare/piece_by_piece_test.cc gate_test.cc machine_test.cc
          properties_test.cc testing/power_test.cc
  USES properties/testing)
