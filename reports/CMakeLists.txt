tilefuzz_library(reports SOURCES npy.cc terminal.cc PUBLIC tilefuzz::sweeps PRIVATE absl::str_format)
