#pragma once

#include "stream/coding/coded_window.h"
#include "stream/report/report.h"
#include "stream/track/group_ids.h"
#include "stream/track/options.h"
#include "stream/track/shift_watch.h"
#include "stream/track/structure_watch.h"

namespace shoal {

// What one system's reports remember of the earlier ones, as a plain value: a copy that is shown the same
// windows gives the same ids and events. The first window is the baseline, and raises none.
class Tracker {
 public:
  // Fills in the report's group ids and events. Windows must come in order, but may be skipped.
  void follow(Report& report, const CodedWindow& window, const TrackOptions& options) {
    report.group_ids = ids_.assign(report);
    const std::optional<Event> shift =
        options.ordered ? shifts_.follow(levels_of(window), report) : std::nullopt;
    report.events = structure_.follow(make_reference(report, window.observations), report.heading.window,
                                      shifts_.unsettled(), options);
    if (shift) report.events.push_back(*shift);
  }

  bool operator==(const Tracker&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(ids_, structure_, shifts_);
  }

 private:
  friend struct Format1;

  GroupIds ids_;
  StructureWatch structure_;
  ShiftWatch shifts_;
};

}  // namespace shoal
