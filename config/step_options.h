#pragma once

#include <cstddef>

#include "config/settings.h"
#include "stream/pipeline/monitor.h"
#include "stream/track/options.h"

namespace shoal {

// What each step takes of the settings.
StreamOptions stream_options(const Settings& settings);
CodingOptions coding_options(const Settings& settings);
SystemWatchOptions watch_options(const Settings& settings);
MonitorOptions monitor_options(const Settings& settings);
TrackOptions track_options(const Settings& settings);

std::size_t thread_count(const Settings& settings);

}  // namespace shoal
