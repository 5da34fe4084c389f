find_package(benchmark REQUIRED)
find_package(simdjson REQUIRED)

add_executable(shoal_bench EXCLUDE_FROM_ALL engine_bench.cpp input_bench.cpp)
target_link_libraries(shoal_bench PRIVATE shoal_stream simdjson::simdjson benchmark::benchmark)
set_target_properties(shoal_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
