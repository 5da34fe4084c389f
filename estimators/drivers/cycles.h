#pragma once

#include <span>
#include <vector>

#include "estimators/analysis/findings.h"
#include "estimators/ranks/series.h"

namespace shoal {

// Finds the cycles that two signals or more share, at any phase, and takes each out of its followers' scores.
// `snapshots` are the rows' places in time, or empty if they follow on.
std::vector<Driver> remove_shared_cycles(std::span<Series> scores, std::span<const Row> snapshots);

}  // namespace shoal
