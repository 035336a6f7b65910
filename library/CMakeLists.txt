# tilefuzz::tilefuzz, the only library that outside projects link. It bundles the objects of every
# layer, so that the layers and their headers stay private.
get_property(layers GLOBAL PROPERTY TILEFUZZ_LIBRARIES)
list(REMOVE_ITEM layers tilefuzz_properties_testing)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)

add_library(tilefuzz_library STATIC adapter.cc fuzz.cc translate.cc ${objects})
add_library(tilefuzz::tilefuzz ALIAS tilefuzz_library)
set_target_properties(tilefuzz_library PROPERTIES OUTPUT_NAME tilefuzz EXPORT_NAME tilefuzz)
tilefuzz_set_options(tilefuzz_library)
target_compile_features(tilefuzz_library INTERFACE cxx_std_17)
target_include_directories(tilefuzz_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# cmake/tilefuzz-config.cmake finds the packages of these for the installed library.
target_link_libraries(tilefuzz_library PRIVATE $<BUILD_INTERFACE:tilefuzz_reports_terminal>
  absl::status absl::statusor absl::str_format absl::strings absl::time rapidcheck TBB::tbb
  PkgConfig::xxhash pugixml::pugixml)

tilefuzz_test(library SOURCES library_test.cc USES library)
