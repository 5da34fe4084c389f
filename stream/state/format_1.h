#pragma once

#include "stream/pipeline/monitor.h"
#include "stream/state/layouts.h"
#include "stream/track/tracker.h"

namespace shoal {

// Reads what was stored in the first format into today's types, of which it is a friend.
struct Format1 {
  static void read_monitor(cereal::BinaryInputArchive& archive, Monitor& monitor);
  static void read_tracker(cereal::BinaryInputArchive& archive, Tracker& tracker);
};

}  // namespace shoal
