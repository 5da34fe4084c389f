#pragma once

#include <cstdint>

namespace shoal {

// Microseconds: a duration, or a moment counted from 1970 in UTC.
using Time = std::int64_t;

inline constexpr Time kMillisecond = 1000;
inline constexpr Time kSecond = 1000 * kMillisecond;
inline constexpr Time kDay = 86'400 * kSecond;
inline constexpr Time kYear = 365 * kDay;

}  // namespace shoal
