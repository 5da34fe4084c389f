#include "stream/record/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string_view>
#include <utility>

namespace shoal {

std::string rfc3339(Time time) {
  namespace chrono = std::chrono;
  const chrono::sys_time<chrono::microseconds> point{chrono::microseconds(time)};
  const chrono::sys_days midnight = chrono::floor<chrono::days>(point);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(point - midnight);
  std::string fraction = fmt::format(".{:06}", clock.subseconds().count());
  while (fraction.ends_with("000")) fraction.resize(fraction.size() - 3);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     fraction == "." ? "" : fraction);
}

std::string duration_text(Time duration) {
  using Unit = std::pair<Time, std::string_view>;
  constexpr std::array kUnits{Unit{kDay, "d"}, Unit{3600 * kSecond, "h"}, Unit{60 * kSecond, "min"},
                              Unit{kSecond, "s"}, Unit{kMillisecond, "ms"}};
  const Unit chosen =
      *std::find_if(kUnits.begin(), kUnits.end() - 1, [&](Unit unit) { return duration >= unit.first; });
  const double count = static_cast<double>(duration) / static_cast<double>(chosen.first);
  return fmt::format("{:.{}g} {}", count < 999 ? count : std::round(count), count < 999 ? 3 : 6,
                     chosen.second);
}

}  // namespace shoal
