#pragma once

#include <cstdint>

#include "stream/watch/incident.h"

namespace shoal::watch {

// The surprise given to a failed sensor, which is more than any sensitivity asks for.
inline constexpr double kSensorFaultBits = 64;

// A signal that is out of line in one snapshot.
struct Finding {
  Suspect suspect;
  double weight = 0;      // Its share of the blame, in standard deviations or their like.
  double fresh_bits = 0;  // Leaving out what its averages merely remember.
  std::uint64_t age = 0;  // Of a sensor's fault: how many rows ago it began.
};

}  // namespace shoal::watch
