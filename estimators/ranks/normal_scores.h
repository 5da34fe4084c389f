#pragma once

#include <vector>

#include "estimators/analysis/observations.h"
#include "estimators/ranks/series.h"

namespace shoal {

// A window under a Gaussian copula: each value becomes the normal quantile of its rank, so no outlier and no
// scale matters. A series is standardised, about 0 in a gap, and empty if its values have no order.
struct NormalScores {
  std::vector<Series> values;
  // What each signal's own past does not predict. Without memory, the products of two strangers' rows are
  // nearly independent, and a signal coded by its changes can be compared with one coded by its levels.
  std::vector<Series> innovations;
};

NormalScores normal_scores(const Observations& window, bool ordered);

// The chance that a standard normal variable exceeds this.
double normal_tail(double z);

}  // namespace shoal
