tilefuzz_library(core
  LINK absl::status absl::statusor absl::str_format absl::strings absl::time
       nlohmann_json::nlohmann_json PkgConfig::xxhash)
tilefuzz_library(core/tensor USES core)
tilefuzz_library(core/case USES core/tensor)

tilefuzz_embed(chips.inc chips/wormhole_n150.json chips/wormhole_n300.json chips/blackhole_p150.json)
tilefuzz_embed(ttnn_precision.inc ${PROJECT_SOURCE_DIR}/targets/python/tilefuzz/ttnn/precision.json)

tilefuzz_test(core SOURCES core_test.cc tensor/tensor_test.cc case/case_test.cc USES core/case)
