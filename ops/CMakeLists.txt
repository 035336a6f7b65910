# A family is a folder and a namespace. Its spec*.cc files go into the oracle's library, and the rest
# into the model's, so that a spec cannot link the device. The shrinker prefers earlier ops.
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

set(spec_sources call.cc draw_shapes.cc op_list.cc op_spec.cc read_case.cc reference.cc
                 sum_bound.cc)
set(device_sources device_op.cc device_op_list.cc kernels/pages.cc kernels/rows.cc
                   kernels/tile_groups.cc)
set(test_sources "")
set(family_lines "")
foreach(family ${families})
  string(APPEND family_lines "TILEFUZZ_FAMILY(${family})\n")
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${family}/*.cc)
  foreach(source ${sources})
    if(source MATCHES "_test\\.cc$")
      list(APPEND test_sources ${source})
    elseif(source MATCHES "/spec[a-z_]*\\.cc$")
      list(APPEND spec_sources ${source})
    else()
      list(APPEND device_sources ${source})
    endif()
  endforeach()
endforeach()
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/families.inc CONTENT "${family_lines}")

tilefuzz_library(op_specs SOURCES ${spec_sources} PUBLIC tilefuzz::core)
tilefuzz_library(device_ops SOURCES ${device_sources} PUBLIC tilefuzz::device_model)
target_include_directories(tilefuzz_op_specs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tilefuzz_device_ops PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

tilefuzz_test(read_case SOURCES read_case_test.cc LINK tilefuzz::op_specs)
tilefuzz_test(ops SOURCES sum_bound_test.cc ${test_sources} LINK tilefuzz::testing)
