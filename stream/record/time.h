#pragma once

#include <cstdint>
#include <optional>

namespace shoal {

// Microseconds: a duration, or a moment counted from 1970 in UTC.
using Time = std::int64_t;

inline constexpr Time kMillisecond = 1000;
inline constexpr Time kSecond = 1000 * kMillisecond;
inline constexpr Time kDay = 86'400 * kSecond;
inline constexpr Time kYear = 365 * kDay;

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
