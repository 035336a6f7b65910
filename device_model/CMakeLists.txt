tilefuzz_library(device_model
  SOURCES allocator.cc core.cc device.cc faults.cc host_transfer.cc page_map.cc program.cc tensor.cc
          work_split.cc
  PUBLIC tilefuzz::core)

tilefuzz_test(device_model SOURCES device_test.cc golden_test.cc LINK tilefuzz::device_model)
