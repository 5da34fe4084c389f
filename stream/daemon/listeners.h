#pragma once

#include <functional>
#include <string>

#include "stream/report/report.h"

namespace shoal {

// Hear of what is published once it is committed, on the daemon's reading thread. Either may be left out.
struct Listeners {
  std::function<void(const Report&)> report{};
  std::function<void(const std::string& system, const WatchEvent&)> watch_event{};
};

}  // namespace shoal
