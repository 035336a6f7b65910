tilefuzz_library(expressions USES core/case)
