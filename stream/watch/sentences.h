#pragma once

#include <string>

#include "stream/watch/incident.h"

namespace shoal::watch {

// For a person on call. Everything else in the event must be filled in.
std::string message_for(const WatchEvent& event);

}  // namespace shoal::watch
