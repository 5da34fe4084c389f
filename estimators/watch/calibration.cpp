#include "estimators/watch/calibration.h"

#include <algorithm>
#include <cmath>

namespace shoal::watch {
namespace {

constexpr std::uint64_t kScoreBlock = 64;
constexpr double kSurelyAFault = 30;
constexpr double kMostLowered = 4;
constexpr double kLeastSlope = 1;
constexpr double kMargin = 1;
constexpr double kMostRaised = 6;
constexpr float kRareShare = 0.03;
constexpr float kCommonShare = 0.25;
constexpr float kHalfCredence = 64;

}  // namespace

void ScoreCalibration::learn(double bits) {
  peak_ = std::max(peak_, bits);
  if (++rows_ % kScoreBlock != 0) return;
  if (histogram_.peaks() >= PeakHistogram::kMostPeaks) histogram_.fade();
  if (peak_ < kSurelyAFault) histogram_.add(static_cast<float>(peak_));
  peak_ = 0;

  const float peaks = histogram_.peaks();
  level_ = histogram_.exceeded_by(kRareShare * peaks);
  level_bits_ = std::log2(kScoreBlock / kRareShare);
  slope_ = (level_ - histogram_.exceeded_by(kCommonShare * peaks)) / std::log2(kCommonShare / kRareShare);
  credence_ = peaks / (peaks + kHalfCredence);
}

double ScoreCalibration::offset(double alarm_bits) const {
  const double reached = level_ + std::max(slope_, kLeastSlope) * (alarm_bits - level_bits_);
  return kMargin + credence_ * std::clamp(reached - alarm_bits, -kMostLowered, kMostRaised);
}

}  // namespace shoal::watch
