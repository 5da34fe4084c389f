#pragma once

#include "stream/watch/baseline.h"
#include "stream/watch/incident.h"
#include "stream/watch/open_incident.h"

namespace shoal::watch {

// The `shifted` event of an incident that has lasted, and that `later` has learnt as normal.
WatchEvent shift_event(const Baseline& earlier, const Baseline& later, const OpenIncident& incident,
                       const Moment& now);

// The same for one that keeps coming back.
WatchEvent habit_event(const OpenIncident& incident, const Moment& now);

}  // namespace shoal::watch
