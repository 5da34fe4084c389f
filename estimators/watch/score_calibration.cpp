#include "estimators/watch/score_calibration.h"

#include <algorithm>
#include <cmath>

namespace shoal::watch {
namespace {

// A line is drawn through the levels that these shares of the blocks reach.
constexpr std::uint64_t kBlockRows = 64;
constexpr float kCommonShare = 0.25;
constexpr float kRareShare = 0.03;
constexpr float kRememberedBlocks = 2000;
constexpr double kPriorBlocks = 64;  // After so many, half of the correction is made.

// However many real faults a system has, they must not deafen it.
constexpr double kSurelyAFault = 30;
constexpr double kMostRaised = 6;
constexpr double kMostLowered = 4;
// For each bit extrapolated. Without it, simulated mixed signals raised twice as many false alarms as asked
// for.
constexpr double kMargin = 0.18;

}  // namespace

void ScoreCalibration::learn(double bits) {
  peak_ = std::max(peak_, bits);
  if (++rows_ % kBlockRows != 0) return;
  if (histogram_.peaks() >= kRememberedBlocks) histogram_.fade();
  if (peak_ < kSurelyAFault) histogram_.add(static_cast<float>(peak_));
  peak_ = 0;

  rare_level_ = histogram_.exceeded_by(kRareShare * histogram_.peaks());
  const double rise = rare_level_ - histogram_.exceeded_by(kCommonShare * histogram_.peaks());
  // Far out, the heaviest tail takes over, so a gentle slope is not trusted to last.
  slope_ = std::max(1.0, rise / std::log2(kCommonShare / kRareShare));
}

double ScoreCalibration::offset(double alarm_bits) const {
  const double beyond = alarm_bits - std::log2(kBlockRows / kRareShare);
  const double reached = rare_level_ + slope_ * beyond;
  const double credence = histogram_.peaks() / (histogram_.peaks() + kPriorBlocks);
  const double correction = std::clamp(reached - alarm_bits, -kMostLowered, kMostRaised);
  // A short record has not met the heaviest tails yet, so it is slower to lower the bar than to raise it.
  return kMargin * std::max(0.0, beyond) + correction * (correction < 0 ? credence * credence : credence);
}

}  // namespace shoal::watch
