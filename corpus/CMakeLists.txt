tilefuzz_library(corpus USES properties)
tilefuzz_library(corpus/known USES corpus)
tilefuzz_library(corpus/import USES properties)

# TTNN's known issues (one list per release) and their cases are embedded in the binary.
file(GLOB ttnn_cases CONFIGURE_DEPENDS cases/ttnn/*.json beyond_model/ttnn/*.json)
file(GLOB ttnn_lists CONFIGURE_DEPENDS known/ttnn-*.json)
tilefuzz_embed_with_paths(ttnn_issues.inc ${CMAKE_CURRENT_SOURCE_DIR}/known ${ttnn_lists})
tilefuzz_embed_with_paths(ttnn_cases.inc ${CMAKE_CURRENT_SOURCE_DIR}/known ${ttnn_cases})

tilefuzz_test(corpus SOURCES corpus_test.cc USES corpus/known properties/testing)
