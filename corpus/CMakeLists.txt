tilefuzz_library(corpus SOURCES case_files.cc corpus.cc known.cc PUBLIC tilefuzz::properties)

tilefuzz_library(importers
  SOURCES import.cc import_aten_table.cc import_draft.cc import_graph.cc import_lowering.cc
          import_lowering_aten.cc import_lowering_ttnn.cc import_tracer.cc import_ttnn_value.cc
          import_value.cc
  PUBLIC tilefuzz::properties
  PRIVATE absl::strings)

tilefuzz_test(corpus SOURCES corpus_test.cc LINK tilefuzz::corpus tilefuzz::testing)
