#pragma once

#include <vector>

#include "stream/coding/coded_window.h"
#include "stream/watch/incident.h"

namespace shoal {

// What watching each snapshot adds to one window's report.
struct WatchNotes {
  std::vector<WatchEvent> events{};  // Raised since the window before.
  Names disturbed{};                 // Suspects of an incident at some time within the window.

  bool operator==(const WatchNotes&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(events, disturbed);
  }
};

struct MonitoredWindow : CodedWindow {
  WatchNotes notes;
};

}  // namespace shoal
