#pragma once

#include <cstdint>

namespace shoal {

struct WatchOptions {
  bool adapt = true;                          // False: what was first learnt stays normal.
  std::uint64_t false_alarm_every = 100'000;  // Healthy snapshots for each incident, roughly.

  bool operator==(const WatchOptions&) const = default;
};

}  // namespace shoal
