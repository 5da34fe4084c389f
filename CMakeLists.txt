cmake_minimum_required(VERSION 3.25)
project(shoal VERSION 0.1.0 LANGUAGES CXX)

option(SHOAL_CUDA "Build the CUDA back end where nvcc is found" ON)
option(SHOAL_TESTS "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-adds round differently, and every back end must agree to the bit.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Werror;-ffp-contract=off>")
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(kernels)
add_subdirectory(estimators)

if(SHOAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
