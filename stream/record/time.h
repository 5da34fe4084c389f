#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace shoal {

// Microseconds: a duration, or a moment counted from 1970 in UTC.
using Time = std::int64_t;

inline constexpr Time kMillisecond = 1000;
inline constexpr Time kSecond = 1000 * kMillisecond;
inline constexpr Time kDay = 86'400 * kSecond;
inline constexpr Time kYear = 365 * kDay;

// No clock that counts nanoseconds reaches past this, which is in 2261, or as far before 1970.
inline constexpr Time kFarthestTime = 9'200'000'000 * kSecond;

inline bool is_plausible(Time time) { return time >= -kFarthestTime && time <= kFarthestTime; }
inline double in_seconds(Time duration) { return static_cast<double>(duration) / kSecond; }

// RFC 3339 in UTC, such as 2026-03-01T04:30:20Z, with a fraction of a second only if there is one.
std::string rfc3339(Time time);
// For people, such as "250 ms" or "1.5 h".
std::string duration_text(Time duration);

// One of a system's snapshots, and when it was taken.
struct Moment {
  std::uint64_t snapshot = 0;  // Counts from 0.
  std::optional<Time> time{};

  bool operator==(const Moment&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(snapshot, time);
  }
};

}  // namespace shoal
