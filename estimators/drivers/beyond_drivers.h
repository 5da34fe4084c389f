#pragma once

#include <span>
#include <vector>

#include "estimators/analysis/findings.h"
#include "estimators/analysis/observations.h"
#include "estimators/information/symbols.h"
#include "estimators/ranks/series.h"

namespace shoal {

// A window's signals with their shared drivers taken out, for seeking flows.
struct BeyondDrivers {
  // A finely graded follower is binned again by what the drivers leave of it. Any other column is as it was.
  Frame frame;
  // For each signal, the level that its cycles call for, in a few bins. Empty if it follows none.
  std::vector<Symbols> cycle_levels = std::vector<Symbols>(frame.size());
  // Standardised scores of the finely graded signals, and empty for the others.
  std::vector<Series> scores = std::vector<Series>(frame.size());
  std::vector<Series> scores_as_read = scores;  // With the drivers left in.
};

// From the signals' scores: as they are, without their cycles, and without any of the drivers.
BeyondDrivers code_beyond(const Observations& window, std::span<const Driver> drivers,
                          std::span<const Series> scores, std::span<const Series> without_cycles,
                          std::span<const Series> residuals);

}  // namespace shoal
