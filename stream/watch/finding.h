#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "estimators/watch/blame.h"
#include "estimators/watch/panel.h"
#include "stream/record/record.h"
#include "stream/watch/incident.h"
#include "stream/watch/sensor.h"

namespace shoal::watch {

// The surprise given to a failed sensor, which is more than any sensitivity asks for.
inline constexpr double kSensorFaultBits = 64;

// A signal that is out of line in one snapshot.
struct Finding {
  Suspect suspect{};
  double weight = 0;      // Of its blame, in standard deviations or their like.
  double fresh_bits = 0;  // Leaving out what its averages merely remember.
  std::uint64_t age = 0;  // Of a sensor's fault: how many rows ago it began.
};

// A sensor, and one column of a panel that it feeds.
struct Channel {
  const Sensor& sensor;
  const Panel& panel;
  std::size_t column;
  std::uint8_t state;  // Of a text: the one that the column stands for.
};

// Neither fills in any names. `field` is null if it was not sent.
Finding finding_of_fault(const Channel& channel, const Field* field);
// Leaves in `blame.given` the columns that call for the expected value.
Finding finding_of_surprise(const Channel& channel, Blame& blame);

}  // namespace shoal::watch
