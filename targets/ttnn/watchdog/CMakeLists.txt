# It is loaded into TTNN's Python, so it has no sanitizer and links to none of our libraries.
find_package(Threads REQUIRED)
add_library(ttsim_watchdog MODULE request_timer.cc standstill.cc watchdog.cc)
set_target_properties(ttsim_watchdog PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
target_include_directories(ttsim_watchdog PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(ttsim_watchdog PRIVATE -O2 -g0 -Wall -Wextra -Wshadow
                       $<$<BOOL:${TILEFUZZ_WERROR}>:-Werror>)
target_link_libraries(ttsim_watchdog PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
