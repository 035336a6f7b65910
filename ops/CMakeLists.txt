# A family is a folder and a namespace. Its spec* files join the library of ops/spec, and the rest
# that of ops/plan, so that a spec cannot use the device model. The shrinker prefers earlier ops.
set(families
  unary
  layout
  binary
  matmul
  conv
  pool
  embedding
  movement
  reduction
  normalization
)

tilefuzz_files_of(spec_files ops/spec)
tilefuzz_files_of(described_files ops/described)
tilefuzz_files_of(shipped_files ops/shipped)
list(APPEND spec_files ${described_files} ${shipped_files})
tilefuzz_files_of(plan_files ops/plan)
tilefuzz_files_of(shipped_plan_files ops/shipped_plans)
list(APPEND plan_files ${shipped_plan_files})
set(family_lines "")
foreach(family ${families})
  string(APPEND family_lines "TILEFUZZ_FAMILY(${family})\n")
  tilefuzz_files_of(files ops/${family})
  foreach(file ${files})
    if(file MATCHES "/spec[a-z_]*\\.(cc|h)$")
      list(APPEND spec_files ${file})
    else()
      list(APPEND plan_files ${file})
    endif()
  endforeach()
endforeach()
file(GENERATE OUTPUT ${TILEFUZZ_GENERATED}/families.inc CONTENT "${family_lines}")

tilefuzz_library(ops/spec FILES ${spec_files} USES core/case expressions LINK rapidcheck)
tilefuzz_library(ops/plan FILES ${plan_files} USES device_model)
tilefuzz_library(ops/bindings USES ops/spec)
tilefuzz_embed(shipped_descriptions.inc ${CMAKE_CURRENT_SOURCE_DIR}/shipped/descriptions.jsonl)

file(GLOB tests CONFIGURE_DEPENDS */*_test.cc)
tilefuzz_test(ops SOURCES ${tests} USES properties/testing)
