find_package(benchmark REQUIRED)

add_executable(worker_bench worker_bench.cc)
tilefuzz_set_options(worker_bench)
target_link_libraries(worker_bench PRIVATE tilefuzz_targets_worker benchmark::benchmark_main)
target_compile_definitions(worker_bench PRIVATE TILEFUZZ_PYTHON="${TILEFUZZ_PYTHON}"
                           TILEFUZZ_BENCH_TARGET="${CMAKE_CURRENT_SOURCE_DIR}/relu_target.py")

add_executable(steering_bench steering_bench.cc)
tilefuzz_set_options(steering_bench)
target_link_libraries(steering_bench PRIVATE tilefuzz_generators_steering)

add_executable(spoiler_bench spoiler_bench.cc)
tilefuzz_set_options(spoiler_bench)
target_link_libraries(spoiler_bench PRIVATE tilefuzz_properties_testing)
