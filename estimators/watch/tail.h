#pragma once

#include <cmath>

#include "estimators/watch/peak_histogram.h"

namespace shoal::watch {

// A generalised Pareto distribution of what exceeds a threshold.
struct Tail {
  float threshold = 1;
  float scale = 1;
  float shape = 1;  // Near 0 the tail is exponential. At 1/3 it is as heavy as Student's with three degrees.

  // How much rarer than the threshold a value is, and the inverse. It keeps growing beyond all that was seen.
  float bits_beyond(float value) const { return std::log2(1 + shape * (value - threshold) / scale) / shape; }
  float value_at(float bits) const { return threshold + scale * (std::exp2(shape * bits) - 1) / shape; }
};

// How many of so many peaks exceed the threshold of a fitted tail.
float peaks_in_tail(float peaks);

// From three quantiles, so that the odd fault among the peaks does no harm. They must be scaled so that
// normal noise would give a threshold of about 1, which is the least that is returned. `is_lumpy`: the signal
// moves in steps as large as its spread, like a switch.
Tail fit_tail(const PeakHistogram& histogram, bool is_lumpy);

}  // namespace shoal::watch
