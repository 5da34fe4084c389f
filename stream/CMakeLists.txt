find_package(Boost 1.74 REQUIRED CONFIG)
find_package(prometheus-cpp REQUIRED CONFIG)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

set(cold_sources
  log.cpp)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS "${SHOAL_COLD_CODE}")

add_library(shoal_stream STATIC
  ${cold_sources}
  coded_window.cpp
  coding/bins.cpp
  coding/coding.cpp
  coding/signal.cpp
  decode/csv_reader.cpp
  decode/decoder.cpp
  decode/file_reader.cpp
  decode/json_decoder.cpp
  decode/line_reader.cpp
  decode/record_codec.cpp
  file_pipeline.cpp
  report.cpp
  report_json.cpp
  snapshot.cpp
  system_state.cpp
  system_stream.cpp
  text.cpp
  track/differences.cpp
  track/event.cpp
  track/gauge.cpp
  track/group_ids.cpp
  track/picture.cpp
  track/shift_watch.cpp
  track/structure_watch.cpp
  workers.cpp)
target_link_libraries(shoal_stream
  PUBLIC shoal_config shoal_estimators
  PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::rdkafka prometheus-cpp::core
          simdjson::simdjson spdlog::spdlog TBB::tbb ${CSV_LIBRARY})
add_subdirectory(networks)
include(daemon/sources.cmake)
