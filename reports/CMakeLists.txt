tilefuzz_library(reports
  SOURCES npy.cc score_table.cc tensor_picture.cc terminal.cc
  PUBLIC tilefuzz::sweeps
  PRIVATE absl::str_format)
