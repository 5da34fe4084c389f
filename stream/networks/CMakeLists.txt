find_library(STEMMER_LIBRARY stemmer REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)

target_sources(shoal_stream PRIVATE
  census.cpp fleet.cpp graph.cpp graph_writer.cpp json.cpp matrix_report.cpp population_report.cpp
  publishing.cpp records.cpp signals.cpp words.cpp)
set_source_files_properties(census.cpp graph_writer.cpp json.cpp matrix_report.cpp publishing.cpp words.cpp
  TARGET_DIRECTORY shoal_stream PROPERTIES COMPILE_OPTIONS "${SHOAL_COLD_CODE}")
target_link_libraries(shoal_stream PRIVATE ${STEMMER_LIBRARY} ${UNISTRING_LIBRARY})
