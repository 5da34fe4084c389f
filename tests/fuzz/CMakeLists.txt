# It links only under the preset `fuzz`.
add_executable(decode_fuzzer EXCLUDE_FROM_ALL decode_fuzzer.cpp)
target_link_libraries(decode_fuzzer PRIVATE shoal_decode)
target_link_options(decode_fuzzer PRIVATE -fsanitize=fuzzer)
