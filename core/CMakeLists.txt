tilefuzz_library(core
  SOURCES args.cc case.cc chip.cc cut_off.cc data.cc draw.cc file.cc file_lock.cc hash.cc
          host_tensor.cc json.cc
          memory_config.cc placement_rules.cc precision_json.cc shape.cc sharding.cc spec_json.cc
          spelling.cc tensor_spec.cc text.cc tile.cc vectorized.cc
  PUBLIC absl::status absl::statusor absl::strings nlohmann_json::nlohmann_json
  PRIVATE rapidcheck PkgConfig::xxhash)

tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/chips.inc
  chips/wormhole_n150.json chips/wormhole_n300.json chips/blackhole_p150.json)
tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/ttnn_precision.inc
               ${PROJECT_SOURCE_DIR}/targets/python/tilefuzz/ttnn/precision.json)
target_include_directories(tilefuzz_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

tilefuzz_test(core SOURCES core_test.cc LINK tilefuzz::core)
