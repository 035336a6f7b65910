tilefuzz_library(corpus SOURCES case_files.cc corpus.cc PUBLIC tilefuzz::op_specs)

tilefuzz_test(corpus SOURCES corpus_test.cc LINK tilefuzz::corpus tilefuzz::testing)
