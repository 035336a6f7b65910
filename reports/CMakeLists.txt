tilefuzz_library(reports
  SOURCES bug_report.cc found.cc html.cc html_view.cc junit.cc legible.cc markdown.cc npy.cc
          rule_table.cc run_markdown.cc run_report.cc score_table.cc tensor_ascii.cc tensor_svg.cc
          terminal.cc value_table.cc wording.cc
          pytest/calls.cc pytest/file.cc pytest/ops.cc pytest/syntax.cc pytest/tensors.cc
          pytest/tolerance.cc pytest/values.cc
  PUBLIC tilefuzz::sweeps
  PRIVATE tilefuzz::worker absl::str_format pugixml::pugixml)

tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/html_page.inc html_page.mustache html_page.css)
tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/pytest_snippets.inc pytest/snippets.py)
tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/ttnn_precision.inc
               ${PROJECT_SOURCE_DIR}/targets/python/tilefuzz/ttnn/precision.json)
target_include_directories(tilefuzz_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tilefuzz_reports SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
