find_package(Catch2 REQUIRED)

# One program for each layer, so that ctest runs the layers side by side.
function(shoal_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} Catch2::Catch2WithMain)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(kernels)
add_subdirectory(estimators)
add_subdirectory(benchmarks)
