tilefuzz_library(features USES ops/spec)

tilefuzz_test(expressions SOURCES expression_test.cc USES features)
