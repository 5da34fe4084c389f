#pragma once

#include <string>

#include "app/terminal.h"
#include "stream/report/report.h"

namespace shoal {

// For people: one step of an incident. `system` may be empty, where there is only one.
std::string draw(const WatchEvent& event, const std::string& system, const Style& style);

}  // namespace shoal
