tilefuzz_library(generators/tensors USES ops/spec)
tilefuzz_library(generators/edits USES generators/tensors features)
tilefuzz_library(generators USES generators/edits)
tilefuzz_library(generators/shrink USES generators/edits)
tilefuzz_library(generators/steering USES generators)

# g++ 12 wrongly warns of the alternatives that a std::variant does not hold, when an Edit is moved.
target_compile_options(tilefuzz_generators_edits PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

tilefuzz_embed(reachable_pairs.inc steering/reachable_pairs.json)

tilefuzz_test(generators SOURCES edits/edit_test.cc generator_test.cc
              USES generators/steering properties/testing)
