#include "estimators/watch/surprise.h"

#include <algorithm>
#include <numbers>

#include "kernels/random.h"

namespace shoal::watch {
namespace {

constexpr float kBlock = 16;
constexpr float kClip = 4;
constexpr float kMemory = 16384;
constexpr float kOutliers = 2;
constexpr float kLeastScale = 0.1;
constexpr float kFloor = 1;
constexpr float kCensor = 16;
constexpr float kShape = 16;
constexpr float kOff = 0;
constexpr float kFast = 0.25;
constexpr float kSlow = 0.0625;
constexpr float kLm = 0.125;
constexpr float kFresh = 0.5;
constexpr float kLevelClip = 8;
constexpr std::array<float, 12> kNormalThreshold{0.8, 0.35, 2.2, 1.4, 0.55, 0.8, 0.55, 2.2, 2.3, 2.3, 2.3, 6};

float clipped(float residual, float clip = kClip) {
  return std::min<float>(std::max<float>(residual, -clip), clip);
}

}  // namespace

void Surprise::observe(const Residuals& residuals) {
  const float tie = clipped(residuals.tie);
  const float step = clipped(residuals.step);
  const std::array<float, kAverages> inputs{tie,
                                            tie,
                                            tie * tie,
                                            tie * tie,
                                            clipped(residuals.level, kLevelClip),
                                            step,
                                            clipped(residuals.cycle, kLevelClip),
                                            step * step};
  const std::array<float, kAverages> rates{kFast, kSlow, kFast, kSlow, kLm, kFast, kFast, kFast};
  for (std::size_t s = 0; s < kAverages; ++s) {
    averages_[s] += rates[s] * (inputs[s] - averages_[s] + 1e-10F);
    statistics_[s] = std::abs(averages_[s]);
  }
  statistics_[kLevel] = std::abs(residuals.level);
  statistics_[kStep] = std::abs(residuals.step);
  statistics_[kTie] = std::abs(residuals.tie);
  statistics_[kTable] = residuals.table;
  Statistics excesses;
  for (std::size_t s = 0; s < kStatistics; ++s) excesses[s] = (statistics_[s] - thresholds_[s]) * slopes_[s];
  excess_ = std::ranges::max(excesses);
}

int Surprise::top() const {
  for (std::size_t s = 0; s < kStatistics; ++s)
    if ((statistics_[s] - thresholds_[s]) * slopes_[s] == excess_) return s;
  return -1;
}

float Surprise::fresh_bits() const {
  Statistics fresh = statistics_;
  if (statistics_[kFastMean] < kFresh * statistics_[kSlowMean]) fresh[kSlowMean] = 0;
  if (statistics_[kFastSquare] < kFresh * statistics_[kSlowSquare]) fresh[kSlowSquare] = 0;
  if (statistics_[kLevel] < kFresh * statistics_[kLevelMean]) fresh[kLevelMean] = 0;
  float excess = -100;
  for (std::size_t s = 0; s < kStatistics; ++s)
    excess = std::max(excess, (fresh[s] - thresholds_[s]) * slopes_[s]);
  return bits_at(excess);
}

Residuals Surprise::tail_weights() const {
  const auto weight = [&](Statistic s) { return (thresholds_[s] + 4 / slopes_[s]) / 4; };
  return {.level = weight(kLevel), .step = weight(kStep), .tie = weight(kTie)};
}

float Surprise::bits_at(float excess) const {
  if (excess <= 0) return std::max(0.0F, base_bits_ + std::numbers::log2e_v<float> * excess);
  return base_bits_ + peaks_used_ * std::log2(1 + excess / peaks_used_);
}

void Surprise::learn(Trust trust) {
  for (std::size_t s = 0; s < kStatistics; ++s) peaks_[s] = std::max(peaks_[s], statistics_[s]);
  if (trust == Trust::suspect) {
    for (std::size_t s = 0; s < kStatistics; ++s)
      peaks_[s] = std::min(peaks_[s], thresholds_[s] + kCensor / slopes_[s]);
  } else if (++block_rows_ == kBlock)
    end_block(trust);
}

void Surprise::end_block(Trust trust) {
  for (std::size_t s = 0; s < kStatistics; ++s) tails_[s].add(peaks_[s]);
  peaks_ = {};
  block_rows_ = 0;
  rows_ += kBlock;
  ++blocks_;
  if (trust != Trust::healthy && rows_ > kMemory &&
      blocks_ % std::uint32_t(kMemory / kBlock / Tail::kPeaks) == 0) {
    for (Tail& tail : tails_) tail.forget(Random::mix(blocks_) % Tail::kPeaks);
    rows_ -= rows_ / Tail::kPeaks;
  }
  if (blocks_ < 64 || blocks_ % 4 == 0) fit_tails();
}

void Surprise::fit_tails() {
  const auto peaks = std::clamp<std::size_t>(blocks_ / 2, 2, Tail::kPeaks);
  for (std::size_t s = 0; s < kStatistics; ++s) {
    const Tail::Fit fit = tails_[s].fit(peaks, kOutliers * peaks / Tail::kPeaks);
    thresholds_[s] = std::max(fit.threshold, kFloor * kNormalThreshold[s]);
    slopes_[s] = 1 / std::max<float>(fit.scale, kLeastScale * thresholds_[s]);
    if (s == kTable) slopes_[s] = std::min(slopes_[s], 0.7F);
    if (s == kLevel || s == kLevelMean || s == kCycleMean) slopes_[s] /= 1 + drift_;
    if (int(kOff) >> s & 1) thresholds_[s] = 1e30F;
  }
  peaks_used_ = kShape;
  base_bits_ = std::log2(std::max(rows_, 16.0F) / static_cast<float>(peaks));
}

}  // namespace shoal::watch
