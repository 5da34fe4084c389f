#include "estimators/watch/bounds.h"

#include <functional>

#include "estimators/watch/tail.h"
#include "kernels/random.h"

namespace shoal::watch {
namespace {

constexpr double kFewestRows = 2000;

constexpr std::size_t kOutliers = 3;  // The largest peaks may be those of a fault.

// Shares of the signal's range: how closely the peaks must crowd, and the least scale of the tail past them.
// Set on BATADAL's tanks.
constexpr double kMostSpread = 0.04;
constexpr double kLeastScale = 0.01;
// In deviations. Normal noise spans six, and its peaks can crowd by luck.
constexpr double kWidestRange = 4.8;
constexpr float kShape = 0.02;

}  // namespace

void Bounds::Side::keep_peak() {
  if (peak > peaks.back()) {
    peaks.back() = static_cast<float>(peak);
    std::ranges::sort(peaks, std::greater());
  }
  peak = -HUGE_VAL;
}

// The one that would have come next after the least takes its place.
void Bounds::Side::forget(std::size_t rank) {
  peaks[rank] = 2 * peaks.back() - peaks[kPeaks - 2];
  std::ranges::sort(peaks, std::greater());
}

void Bounds::Side::fit(double range, double resolution) {
  const double spread = peaks[kOutliers] - peaks.back();
  const double mean_excess = spread / std::log(double{kPeaks} / (kOutliers + 1));
  scale = std::max({mean_excess, kLeastScale * range, resolution});
  // A signal may rest at its limit, so single precision must not round that inwards.
  const float edge = std::nextafter(peaks.back(), HUGE_VALF);
  limit = range > 0 && spread <= kMostSpread * range ? edge : HUGE_VAL;
}

float Bounds::bits_past(const Side& side, double value) const {
  const Tail tail{.threshold = 0, .scale = 1, .shape = kShape};
  const auto scales = static_cast<float>((value - side.limit) / side.scale);
  return static_cast<float>(std::log2(remembered_rows_ / kPeaks)) + tail.bits_beyond(scales);
}

void Bounds::end_block(double deviation, double resolution, Trust trust) {
  remembered_rows_ += kBlockRows;
  if (trust == Trust::healthy) most_rows_ = std::max(most_rows_, remembered_rows_);
  const bool fades = remembered_rows_ > most_rows_;
  if (fades) remembered_rows_ -= remembered_rows_ / kPeaks;
  for (Side* side : {&upper_, &lower_}) {
    if (rows_ == kBlockRows) side->peaks.fill(-HUGE_VALF);
    if (fades) side->forget(Random::mix(rows_) % kPeaks);
    side->keep_peak();
  }
  if (remembered_rows_ < kFewestRows) return;
  const double range = upper_.peaks.back() + lower_.peaks.back();
  for (Side* side : {&upper_, &lower_}) {
    side->fit(range, resolution);
    if (range > kWidestRange * deviation) side->limit = HUGE_VAL;
  }
}

}  // namespace shoal::watch
