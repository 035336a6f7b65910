# What `tilefuzz export` writes.

tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/pytest_snippets.inc pytest_snippets.py)
tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/ttnn_precision.inc
  ${PROJECT_SOURCE_DIR}/targets/python/tilefuzz/ttnn/precision.json)

target_sources(tilefuzz_reports PRIVATE
  bug_report.cc found.cc pytest_calls.cc pytest_file.cc pytest_ops.cc pytest_syntax.cc
  pytest_tensors.cc pytest_tolerance.cc pytest_values.cc)
target_include_directories(tilefuzz_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tilefuzz_reports PRIVATE tilefuzz::worker)
