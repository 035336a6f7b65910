tilefuzz_library(corpus
  SOURCES baseline.cc case_files.cc case_id.cc corpus.cc known.cc known_add.cc
  PUBLIC tilefuzz::properties)

# The program carries TTNN's known issues, a list for each release, and their cases.
file(GLOB ttnn_cases CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/cases/ttnn/*.json)
file(GLOB ttnn_lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/known/ttnn-*.json)
tilefuzz_embed_with_paths(${CMAKE_CURRENT_BINARY_DIR}/ttnn_issues.inc
                          ${CMAKE_CURRENT_SOURCE_DIR}/known ${ttnn_lists})
tilefuzz_embed_with_paths(${CMAKE_CURRENT_BINARY_DIR}/ttnn_cases.inc
                          ${CMAKE_CURRENT_SOURCE_DIR}/known ${ttnn_cases})
target_include_directories(tilefuzz_corpus PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

tilefuzz_library(importers
  SOURCES import/aten_table.cc import/draft.cc import/graph.cc import/import.cc import/lowering.cc
          import/lowering_aten.cc import/lowering_ttnn.cc import/tracer.cc import/ttnn_value.cc
          import/value.cc
  PUBLIC tilefuzz::properties
  PRIVATE absl::strings)

tilefuzz_test(corpus SOURCES corpus_test.cc LINK tilefuzz::corpus tilefuzz::testing)
