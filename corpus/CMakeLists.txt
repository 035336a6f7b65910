tilefuzz_library(corpus SOURCES case_files.cc corpus.cc known.cc PUBLIC tilefuzz::properties)

tilefuzz_test(corpus SOURCES corpus_test.cc LINK tilefuzz::corpus tilefuzz::testing)
