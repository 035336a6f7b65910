tilefuzz_library(reports USES sweeps LINK pugixml::pugixml)
tilefuzz_library(reports/terminal USES reports sweeps/score)
tilefuzz_library(reports/html USES reports)
tilefuzz_library(reports/export USES reports)

target_include_directories(tilefuzz_reports_html SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
tilefuzz_embed(html_page.inc html/html_page.mustache html/html_page.css)
tilefuzz_embed(pytest_snippets.inc export/snippets.py
               ${PROJECT_SOURCE_DIR}/targets/python/tilefuzz/ttnn/dirty_memory.py)
