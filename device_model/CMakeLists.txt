tilefuzz_library(device_model
  SOURCES allocator.cc core.cc device.cc faults.cc host_transfer.cc page_map.cc program.cc tensor.cc
          work_split.cc
  PUBLIC tilefuzz::core)
