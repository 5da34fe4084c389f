#include "estimators/watch/tail.h"

#include <algorithm>

namespace shoal::watch {
namespace {

// The three quantiles: the median peak, the threshold, and the level that counts as a habit because more
// than two peaks have reached it. A higher threshold learnt the incidents in the ASD servers' history.
constexpr float kBulkShare = 0.5;
constexpr float kTailShare = 0.08;
constexpr float kHabitPeaks = 2.5;
constexpr float kFewestPeaks = 2;

// The peaks of a drifting or coarsely rounded signal crowd together, and promise too short a tail.
constexpr float kLeastScale = 0.07;       // Of the threshold.
constexpr float kLeastLumpyScale = 0.25;  // Two rare events in a row go far past one, and are no fault.
constexpr float kFarthestHabit = 6;       // Scales beyond the threshold.

// The shape starts at the prior, and has moved half way to its estimate after this many peaks in the tail.
// Set on simulated normal, log-normal, Poisson and Student noise, and on SKAB's 400 healthy rows.
constexpr float kPriorShape = 0.0625;
constexpr float kPriorPeaks = 10;
constexpr float kLeastShape = 0.02;
constexpr float kMostShape = 0.25;

}  // namespace

float peaks_in_tail(float peaks) { return std::max(kTailShare * peaks, kFewestPeaks); }

Tail fit_tail(const PeakHistogram& histogram, bool is_lumpy) {
  const float in_tail = peaks_in_tail(histogram.peaks());
  const float in_bulk = std::max(kBulkShare * histogram.peaks(), 2 * in_tail);
  const float high = histogram.exceeded_by(in_tail);
  const float inner_span = std::log(in_bulk / in_tail);
  Tail tail{.threshold = std::max(high, 1.0F), .shape = kPriorShape};
  const float least_scale = (is_lumpy ? kLeastLumpyScale : kLeastScale) * tail.threshold;
  tail.scale = std::max((high - histogram.exceeded_by(in_bulk)) / inner_span, least_scale);
  if (in_tail <= kHabitPeaks) return tail;

  // The shape is the rate at which the scale grows from the inner span to the outer one.
  const float outer_span = std::log(in_tail / kHabitPeaks);
  const float habit_excess = std::max(histogram.exceeded_by(kHabitPeaks) - tail.threshold, 1e-3F);
  const float growth = std::log(habit_excess / outer_span / tail.scale);
  const float estimate = std::clamp(2 * growth / (inner_span + outer_span), -0.1F, 0.5F);
  const float credence = in_tail / (in_tail + kPriorPeaks);
  tail.shape = std::clamp(std::lerp(kPriorShape, estimate, credence), kLeastShape, kMostShape);
  tail.scale = std::max(tail.scale, habit_excess / kFarthestHabit);
  return tail;
}

}  // namespace shoal::watch
