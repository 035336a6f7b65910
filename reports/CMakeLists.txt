tilefuzz_library(reports
  SOURCES markdown.cc npy.cc rule_table.cc score_table.cc tensor_picture.cc terminal.cc
          html.cc html_view.cc junit.cc run_markdown.cc run_report.cc run_reports.cc tensor_drawing.cc
  PUBLIC tilefuzz::sweeps
  PRIVATE absl::str_format pugixml::pugixml)

tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/html_page.inc html_page.mustache html_page.css)
target_include_directories(tilefuzz_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tilefuzz_reports SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})

include(pytest.cmake)
