tilefuzz_library(corpus SOURCES case_files.cc corpus.cc PUBLIC tilefuzz::op_specs)
