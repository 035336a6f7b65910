include(expressions.cmake)

tilefuzz_library(generators
  SOURCES around.cc around_changes.cc
          baselines.cc case_builder.cc domain.cc draw_tensor.cc edit.cc generator.cc nearly_valid.cc
          plainer_ops.cc probes.cc
          shrink_shapes.cc shrink_steps.cc shrink_tensors.cc shrink_tree.cc simpler.cc
          case_stream.cc pair_reach.cc pair_set.cc traits.cc
          case_mix.cc mend.cc vary.cc
  PUBLIC tilefuzz::expressions tilefuzz::op_specs rapidcheck)

tilefuzz_embed(${CMAKE_CURRENT_BINARY_DIR}/reachable_pairs.inc reachable_pairs.json)
target_include_directories(tilefuzz_generators PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

tilefuzz_test(generators SOURCES generator_test.cc LINK tilefuzz::generators)
