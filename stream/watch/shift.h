#pragma once

#include "stream/watch/baseline.h"
#include "stream/watch/incident.h"
#include "stream/watch/open_incident.h"

namespace shoal::watch {

// Fills in what a `shifted` event says of an incident that has become normal: `variables`, `signals`,
// `before` and `after`.
void measure_shift(const Baseline& earlier, const Baseline& later, const OpenIncident& incident,
                   WatchEvent& event);

}  // namespace shoal::watch
