#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace shoal {

enum class Level : std::uint8_t { info, warning, error };

// One line on standard error, with control characters spelled out. Any thread may call it.
void log(Level level, std::string_view message);

// Drops lines below `level`.
void set_log_level(Level level);

// Lets something happen at most once in a period, and at once the first time.
class Throttle {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Throttle(Clock::duration period) : period_(period) {}

  bool due() {
    const Clock::time_point now = Clock::now();
    if (now < next_) return false;
    next_ = now + period_;
    return true;
  }

 private:
  Clock::duration period_;
  Clock::time_point next_;
};

}  // namespace shoal
