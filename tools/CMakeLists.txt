add_executable(ops_page ops_page.cc)
tilefuzz_set_options(ops_page)
target_link_libraries(ops_page PRIVATE tilefuzz_ops_spec tilefuzz_ops_plan)
set_target_properties(ops_page PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME Docs.OpsPageIsCurrent WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND sh -c "\"$0\" | diff docs/ops.md -" $<TARGET_FILE:ops_page>)
