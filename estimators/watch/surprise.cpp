#include "estimators/watch/surprise.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shoal::watch {
namespace {

constexpr std::uint64_t kBlock = 16;
constexpr float kMix = 0;
constexpr float kClip = 6;
constexpr float kMemory = 1024;
constexpr float kSpikeBits = 16;
constexpr std::uint32_t kOff = 0;
constexpr float kFloor = 1;
constexpr float kLeastScale = 0.07;

constexpr float kCeilingBits = 16.5;
constexpr float kMostMemory = 64;
constexpr std::array<float, 5> kKept{0.75, 0.9375, 0.75, 0.9375, 1};
constexpr std::array<float, 5> kTaken{0.25, 0.0625, 0.25, 0.0625, 1};
constexpr std::array<float, 5> kLowest{-64, -64, 0, 0, 0};
constexpr std::array<float, 8> kUnits{0.8, 0.35, 2.2, 1.4, 8, 2.3, 2.3, 2.3};

float clipped(float residual, float clip) { return std::min(std::max(residual, -clip), clip); }

}  // namespace

void Surprise::observe(const Residuals& residuals) {
  const float tie = clipped(residuals.tie, kClip);
  const float step = clipped(residuals.step, kClip);
 const Memory inputs{tie, tie, tie * tie, kMix * step * step + (1 - kMix) * tie * tie, residuals.table};
  for (std::size_t s = 0; s < kRemembered; ++s) {
    const float taken = kTaken[s] * inputs[s] + 1e-20F;
    memory_[s] = std::min(std::max(kKept[s] * memory_[s] + taken, kLowest[s]), kMostMemory);
    fresh_memory_[s] = clipped(std::max(kKept[s] * fresh_memory_[s] + taken, kLowest[s]), ceilings_[s]);
    statistics_[s] = std::abs(memory_[s]);
  }
  if (residuals.table <= 0) statistics_[kTable] = 0;
  statistics_[kLevel] = std::abs(residuals.level);
  statistics_[kStep] = std::abs(residuals.step);
  statistics_[kTie] = std::abs(residuals.tie);
  bits_ = bits_of(statistics_);
}

float Surprise::fresh_bits() const {
  Statistics fresh = statistics_;
  for (std::size_t s = 0; s < kRemembered; ++s) fresh[s] = std::min(fresh[s], std::abs(fresh_memory_[s]));
  return bits_of(fresh);
}

Residuals Surprise::tail_widths() const {
  const auto width = [&](Statistic s) { return (thresholds_[s] + 4 / slopes_[s]) / 4; };
  return {.level = width(kLevel), .step = width(kStep), .tie = width(kTie)};
}

float Surprise::bits_of(const Statistics& statistics) const {
  Statistics excesses;
  for (std::size_t s = 0; s < kStatistics; ++s) excesses[s] = (statistics[s] - thresholds_[s]) * slopes_[s];
  const float most = std::ranges::max(excesses);
  if (most <= 0) return std::max(0.0F, base_bits_ + std::numbers::log2e_v<float> * most);
  float beyond = 0;
  for (std::size_t s = 0; s < kStatistics; ++s) {
    if (excesses[s] > 0) beyond = std::max(beyond, tail(s).bits_beyond(statistics[s]));
  }
  return base_bits_ + beyond;
}

void Surprise::learn_spike() {
  for (std::size_t s = 0; s < kStatistics; ++s) {
    if (statistics_[s] > peaks_[s])
      peaks_[s] = std::max(peaks_[s], std::min(statistics_[s], tail(s).value_at(kSpikeBits)));
  }
}

void Surprise::learn(Trust trust) {
  for (std::size_t s = 0; s < kStatistics; ++s) peaks_[s] = std::max(peaks_[s], statistics_[s]);
  if (++rows_ % kBlock != 0) return;
  const bool full = histograms_[0].peaks() >= (trust == Trust::healthy ? PeakHistogram::kMostPeaks : kMemory);
  for (std::size_t s = 0; s < kStatistics; ++s) {
    if (full) histograms_[s].fade();
    histograms_[s].add(peaks_[s] / kUnits[s]);
  }
  const bool is_news = bits_of(peaks_) > kCeilingBits;
  peaks_ = {};
  if (is_news || rows_ < 64 * kBlock || rows_ % (16 * kBlock) == 0) fit_tails();
}

void Surprise::fit_tails() {
  const float peaks = histograms_[0].peaks();
  base_bits_ = std::log2(std::max(kBlock * peaks / peaks_in_tail(peaks), 1.0F));
  for (std::size_t s = 0; s < kStatistics; ++s) {
    const Tail fit = fit_tail(histograms_[s], s == kTable ? 1 : kFloor, kLeastScale);
    thresholds_[s] = fit.threshold * kUnits[s];
    slopes_[s] = 1 / (fit.scale * kUnits[s]);
    shapes_[s] = fit.shape;
    if (kOff >> s & 1) thresholds_[s] = 1e30F;
    if (s < kRemembered) ceilings_[s] = tail(s).value_at(kCeilingBits - base_bits_);
  }
}

}  // namespace shoal::watch
