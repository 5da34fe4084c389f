#pragma once

#include <string>

#include "stream/watch/incident.h"

namespace shoal::watch {

// Each is one sentence for a person on call.
std::string open_message(const Incident& incident);
std::string update_message(const Incident& incident);
std::string closing_message(const Incident& incident);
std::string became_normal_message(const Incident& incident);
std::string habit_message(const Incident& incident);
// From the event's `incident`, `variables` and `signals`.
std::string shift_message(const WatchEvent& event);

}  // namespace shoal::watch
