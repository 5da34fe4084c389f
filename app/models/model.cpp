#include "app/models/model.h"

#include <fmt/format.h>

#include <type_traits>

namespace shoal {
namespace {

void append_value(std::string& line, const Reading& reading, std::string_view quote) {
  std::visit(
      [&]<class T>(const T& value) {
        if constexpr (std::is_same_v<T, std::string_view>) {
          line.append(quote).append(value).append(quote);
        } else if constexpr (std::is_same_v<T, double>) {
          line += fmt::format("{:.8g}", value);  // Further digits would be the integrator's error.
        } else {
          line += fmt::to_string(value);
        }
      },
      reading.value);
}

}  // namespace

std::string json_object(const Sample& sample) {
  std::string line = "{";
  if (sample.run) line += fmt::format("\"run\": {}", *sample.run);
  for (const Reading& reading : sample.readings) {
    line.append(line.size() > 1 ? ", \"" : "\"").append(reading.name).append("\": ");
    append_value(line, reading, "\"");
  }
  return line + '}';
}

std::string csv_header(const Sample& sample) {
  std::string line(sample.run ? "run" : "");
  for (const Reading& reading : sample.readings) line.append(line.empty() ? "" : ",").append(reading.name);
  return line;
}

std::string csv_row(const Sample& sample) {
  std::string line = sample.run ? fmt::to_string(*sample.run) : "";
  for (const Reading& reading : sample.readings) {
    if (!line.empty()) line += ',';
    append_value(line, reading, "");
  }
  return line;
}

}  // namespace shoal
