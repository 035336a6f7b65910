tilefuzz_library(reports
  SOURCES markdown.cc npy.cc rule_table.cc score_table.cc tensor_picture.cc terminal.cc
  PUBLIC tilefuzz::sweeps
  PRIVATE absl::str_format)
