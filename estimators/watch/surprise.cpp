#include "estimators/watch/surprise.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shoal::watch {
namespace {

constexpr std::uint32_t kBlock = 16;
constexpr float kClip = 4;
constexpr float kMemory = 1024;
constexpr float kLeastScale = 0.1;
constexpr float kFloor = 1;
constexpr float kCensor = 16;
constexpr float kCensorMany = 0;
constexpr float kShape = 16;
constexpr std::uint32_t kOff = 0;
constexpr float kFast = 0.25;
constexpr float kSlow = 0.0625;
constexpr float kLm = 0.125;
constexpr float kLevelClip = 8;
constexpr float kLo = 0.5;
constexpr float kHi = 0.08;
constexpr float kFewest = 2;
constexpr float kHabit = 2.5;
constexpr float kHabitExcess = 6;
constexpr float kCeilingBits = 13;
constexpr std::array<float, 12> kUnits{0.8, 0.35, 2.2, 1.4, 0.55, 0.8, 1.4, 2.2, 2.3, 2.3, 2.3, 6};

float clipped(float residual, float clip) { return std::min(std::max(residual, -clip), clip); }

}  // namespace

void Surprise::observe(const Residuals& residuals) {
  const float tie = clipped(residuals.tie, kClip);
  const float step = clipped(residuals.step, kClip);
  const Averages inputs{tie, tie, tie * tie, tie * tie, clipped(residuals.level, kLevelClip), step, step * step, step * step};
  const Averages rates{kFast, kSlow, kFast, kSlow, kLm, kFast, kSlow, kFast};
  for (std::size_t s = 0; s < kAverages; ++s) {
    averages_[s] += rates[s] * (inputs[s] - averages_[s] + 1e-10F);
    fresh_averages_[s] = clipped(fresh_averages_[s] + rates[s] * (inputs[s] - fresh_averages_[s] + 1e-10F), ceilings_[s]);
    statistics_[s] = std::abs(averages_[s]);
  }
  statistics_[kLevel] = std::abs(residuals.level);
  statistics_[kStep] = std::abs(residuals.step);
  statistics_[kTie] = std::abs(residuals.tie);
  table_sum_ = std::clamp(table_sum_ + residuals.table, 0.0F, 64.0F);
  fresh_table_sum_ = std::clamp(fresh_table_sum_ + residuals.table, 0.0F, table_ceiling_);
  statistics_[kTable] = residuals.table > 0 ? table_sum_ : 0;
  bits_ = bits_of(statistics_);
}

float Surprise::fresh_bits() const {
  Statistics fresh = statistics_;
  for (std::size_t s = 0; s < kAverages; ++s) fresh[s] = std::abs(fresh_averages_[s]);
  fresh[kTable] = std::min(fresh[kTable], fresh_table_sum_);
  return bits_of(fresh);
}

Residuals Surprise::tail_weights() const {
  const auto weight = [&](Statistic s) { return (thresholds_[s] + 4 / slopes_[s]) / 4; };
  return {.level = weight(kLevel), .step = weight(kStep), .tie = weight(kTie)};
}

float Surprise::bits_of(const Statistics& statistics) const {
  Statistics excesses;
  for (std::size_t s = 0; s < kStatistics; ++s) excesses[s] = (statistics[s] - thresholds_[s]) * slopes_[s];
  const float excess = std::ranges::max(excesses);
  if (excess <= 0) return std::max(0.0F, base_bits_ + std::numbers::log2e_v<float> * excess);
  return base_bits_ + kShape * std::log2(1 + excess / kShape);
}

void Surprise::learn(Trust trust, bool alone) {
  if (trust == Trust::suspect) {
    for (std::size_t s = 0; s < kStatistics; ++s)
      peaks_[s] = std::max(peaks_[s], std::min(statistics_[s], thresholds_[s] + (alone ? kCensor : kCensorMany) / slopes_[s]));
    return;
  }
  for (std::size_t s = 0; s < kStatistics; ++s) peaks_[s] = std::max(peaks_[s], statistics_[s]);
  if (++block_rows_ == kBlock) end_block(trust);
}

void Surprise::end_block(Trust trust) {
  const bool full = tails_[0].peaks() >= (trust == Trust::healthy ? Tail::kMostPeaks : kMemory);
  for (std::size_t s = 0; s < kStatistics; ++s) {
    if (full) tails_[s].fade();
    tails_[s].add(peaks_[s] / kUnits[s]);
  }
  peaks_ = {};
  block_rows_ = 0;
  if (++blocks_ < 64 || blocks_ % 8 == 0) fit_tails();
}

void Surprise::fit_tails() {
  const float peaks = tails_[0].peaks();
  const float many = std::max(kLo * peaks, 2 * kFewest);
  const float few = std::max(kHi * peaks, kFewest);
  base_bits_ = std::log2(std::max(kBlock * peaks / few, 1.0F));
  for (std::size_t s = 0; s < kStatistics; ++s) {
    const auto [habit, high, low] = tails_[s].exceeded_by({std::min(kHabit, few), few, many});
    const float threshold = std::max(high, kFloor);
    const float scale = std::max({(high - low) / std::log(many / few), kLeastScale * threshold, (habit - threshold) / kHabitExcess});
    thresholds_[s] = threshold * kUnits[s];
    slopes_[s] = 1 / (scale * kUnits[s]);
    if (s == kTable) slopes_[s] = std::min(slopes_[s], 0.7F);
    if (kOff >> s & 1) thresholds_[s] = 1e30F;
    if (s < kAverages || s == kTable) (s == kTable ? table_ceiling_ : ceilings_[s]) = thresholds_[s] + kShape * (std::exp2((kCeilingBits - base_bits_) / kShape) - 1) / slopes_[s];
  }
}

}  // namespace shoal::watch
