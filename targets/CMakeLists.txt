tilefuzz_library(model_target SOURCES model_target.cc PUBLIC tilefuzz::device_ops)

include(worker.cmake)
