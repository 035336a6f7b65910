tilefuzz_embed(case_schema.inc case_schema.json.in)

# A program that prints a committed file, and a test that the file is current.
function(tilefuzz_generated_file program file test)
  add_executable(${program} ${program}.cc)
  tilefuzz_set_options(${program})
  target_link_libraries(${program} PRIVATE ${ARGN})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_test(NAME ${test} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND sh -c "\"$0\" | diff ${file} -" $<TARGET_FILE:${program}>)
endfunction()

tilefuzz_generated_file(ops_page docs/ops.md Docs.OpsPageIsCurrent
                        tilefuzz_ops_spec tilefuzz_ops_plan)
tilefuzz_generated_file(findings_page docs/findings.md Docs.FindingsPageIsCurrent
                        tilefuzz_reports_export)
tilefuzz_generated_file(case_schema corpus/case.schema.json Docs.CaseSchemaIsCurrent
                        tilefuzz_ops_spec)

add_test(NAME Build.ChecksIncludes
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}
                 -P ${PROJECT_SOURCE_DIR}/cmake/check_includes_test.cmake)
