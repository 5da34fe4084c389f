find_package(hwy REQUIRED)

add_library(shoal_test_backends STATIC ../support/backends.cpp)
target_link_libraries(shoal_test_backends PUBLIC shoal_kernels PRIVATE hwy::hwy)
target_compile_definitions(shoal_test_backends PRIVATE HWY_WANT_AVX3_DL)

shoal_test(kernels_test SOURCES engine_test.cpp lattice_test.cpp window_test.cpp LIBRARIES shoal_test_backends)
