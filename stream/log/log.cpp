#include "stream/log/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <array>
#include <memory>

#include "stream/record/text.h"

namespace shoal {
namespace {

spdlog::logger& logger() {
  // Never destroyed: librdkafka's threads may log while the process exits.
  static spdlog::logger& instance = *[] {
    auto* made = new spdlog::logger("shoal", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    made->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

spdlog::level::level_enum translate(Level level) {
  return std::array{spdlog::level::info, spdlog::level::warn, spdlog::level::err}.at(
      static_cast<std::size_t>(level));
}

}  // namespace

void log(Level level, std::string_view message) {
  const std::string line = printable(message);
  logger().log(translate(level), spdlog::string_view_t(line));
}

void set_log_level(Level level) { logger().set_level(translate(level)); }

}  // namespace shoal
