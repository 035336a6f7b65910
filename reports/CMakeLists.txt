tilefuzz_library(reports
  SOURCES baseline_changes.cc bug_report.cc diff_report.cc error_table.cc found.cc html.cc
          html_view.cc junit.cc legible.cc markdown.cc npy.cc replayed.cc
          rule_table.cc run_markdown.cc run_report.cc score_table.cc tensor_ascii.cc tensor_svg.cc
          terminal.cc value_table.cc wording.cc
          pytest/calls.cc pytest/file.cc pytest/ops.cc pytest/syntax.cc pytest/tensors.cc
          pytest/tolerance.cc pytest/values.cc
  PUBLIC tilefuzz::sweeps
  PRIVATE absl::str_format pugixml::pugixml)

tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/html_page.inc html_page.mustache html_page.css)
tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/pytest_snippets.inc pytest/snippets.py)
target_include_directories(tilefuzz_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tilefuzz_reports SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
