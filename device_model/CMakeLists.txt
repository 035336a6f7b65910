tilefuzz_library(device_model USES core/case)

tilefuzz_test(device_model SOURCES device_test.cc golden_test.cc USES device_model)
