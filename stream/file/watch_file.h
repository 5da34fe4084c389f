#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "stream/file/file_run.h"
#include "stream/report/report.h"

namespace shoal {

// What watching a file gives, as it goes.
struct WatchListener {
  std::function<void(const std::string& system, const WatchEvent&)> event;
  // The score is empty while the system is learning.
  std::function<void(const std::string& system, const Moment&, std::optional<double> score)> snapshot;
  // If it is given: the snapshots before each event and before the end, as a report that seeks no groups.
  std::function<void(const Report&, const CodedWindow&)> view{};
};

// Raises the incidents of each system in a file, and does no other analysis. Throws InputError.
void watch_file(const FileRun& run, const Settings& settings, const WatchListener& listener);

}  // namespace shoal
