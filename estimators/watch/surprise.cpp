#include "estimators/watch/surprise.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shoal::watch {
namespace {

// Each statistic is kKept of its last value and kTaken of its input, within its bounds. The averages span 4
// and 16 rows; longer ones found nothing more in faults planted in BATADAL, Tennessee Eastman and ASD.
constexpr float kHuge = 1e30;
constexpr std::array<float, 8> kKept{0.75, 0.9375, 0.75, 0.9375, 1, 0, 0, 0};
constexpr std::array<float, 8> kTaken{0.25, 0.0625, 0.25, 0.0625, 1, 1, 1, 1};
constexpr std::array<float, 8> kLowest{-kHuge, -kHuge, 0, 0, 0, -kHuge, -kHuge, -kHuge};
constexpr std::array<float, 8> kHighest{kHuge, kHuge, kHuge, kHuge, 64, kHuge, kHuge, kHuge};
// A little under the threshold that each has for normal noise.
constexpr std::array<float, 8> kUnits{0.8, 0.35, 2.2, 1.4, 8, 2.3, 2.3, 2.3};

constexpr float kClip = 6;            // Deviations. One spike must not pass for a lasting fault.
constexpr float kTiny = 1e-20;        // Keeps a decaying average off the subnormal numbers, which are slow.
constexpr float kCeilingBits = 16.5;  // Just over what keeps an incident open.
constexpr float kFading = 0.5;  // Share of a slow average, under which the fast one says that it is over.
constexpr float kTableHeadroom = 6;  // A noisy tie that is lost still holds by luck for rows on end.
// By Ville's inequality a table's sum passes b once in 2^b. A fit to its lumpy peaks can promise much less.
constexpr float kSteepestTable = std::numbers::ln2_v<float>;
constexpr float kSpikeBits = 16;  // Beyond the threshold: the most that is learnt of a spike.

// One peak is taken from each block, so that the tails count excursions rather than their rows.
constexpr std::uint64_t kBlockRows = 16;
constexpr std::uint64_t kRowsOfYouth = 1024;
constexpr std::uint64_t kRowsBetweenFits = 256;

// By value, unlike std::max and std::clamp, so that they compile to one instruction each and no branch.
float larger(float a, float b) { return a > b ? a : b; }
float within(float value, float lowest, float highest) {
  const float raised = larger(value, lowest);
  return raised < highest ? raised : highest;
}

}  // namespace

void Surprise::observe(const Residuals& residuals, float table_evidence, float bound_bits) {
  const float tie = within(residuals.tie, -kClip, kClip);
  const Statistics inputs{
      tie, tie, tie * tie, tie * tie, table_evidence, residuals.level, residuals.step, residuals.tie};
  for (std::size_t s = 0; s < kStatistics; ++s) {
    const float taken = kTaken[s] * inputs[s] + kTiny;
    averages_[s] = within(kKept[s] * averages_[s] + taken, kLowest[s], kHighest[s]);
    fresh_averages_[s] =
        within(kKept[s] * fresh_averages_[s] + taken, larger(kLowest[s], -ceilings_[s]), ceilings_[s]);
    statistics_[s] = std::abs(averages_[s]);
  }
  if (table_evidence < 0) statistics_[kTable] = 0;
  bound_bits_ = bound_bits;
  bits_ = larger(bits_of(statistics_), bound_bits);
}

float Surprise::fresh_bits() const {
  Statistics fresh = statistics_;
  for (std::size_t s = 0; s < kLevel; ++s) fresh[s] = std::min(fresh[s], std::abs(fresh_averages_[s]));

  if (fresh[kFastMean] < kFading * fresh[kSlowMean]) fresh[kSlowMean] = 0;
  if (fresh[kFastSquare] < kFading * fresh[kSlowSquare]) fresh[kSlowSquare] = 0;
  return larger(bits_of(fresh), bound_bits_);
}

// Both the threshold and four scales beyond it come to about 4 for normal noise.
Residuals Surprise::tail_widths() const {
  const auto width = [&](Statistic s) { return (thresholds_[s] + 4 / slopes_[s]) / 4; };
  return {.level = width(kLevel), .step = width(kStep), .tie = width(kTie)};
}

Tail Surprise::tail(std::size_t statistic) const {
  return {.threshold = thresholds_[statistic], .scale = 1 / slopes_[statistic], .shape = shapes_[statistic]};
}

// Under its threshold a tail is taken to be exponential, which spares nearly every row a logarithm.
float Surprise::bits_of(const Statistics& statistics) const {
  const auto excess = [&](std::size_t s) { return (statistics[s] - thresholds_[s]) * slopes_[s]; };
  std::array<float, kStatistics / 2> pairs{};
  for (std::size_t s = 0; s < pairs.size(); ++s) pairs[s] = larger(excess(s), excess(s + pairs.size()));
  const float most = larger(larger(pairs[0], pairs[1]), larger(pairs[2], pairs[3]));
  if (most <= 0) return base_bits_ + std::numbers::log2e_v<float> * most;
  float beyond = 0;
  for (std::size_t s = 0; s < kStatistics; ++s) {
    if (statistics[s] > thresholds_[s]) beyond = std::max(beyond, tail(s).bits_beyond(statistics[s]));
  }
  return base_bits_ + beyond;
}

void Surprise::learn_spike() {
  for (std::size_t s = 0; s < kStatistics; ++s) {
    if (statistics_[s] <= peaks_[s]) continue;
    peaks_[s] = std::max(peaks_[s], std::min(statistics_[s], tail(s).value_at(kSpikeBits)));
  }
}

void Surprise::learn(Trust trust) {
  for (std::size_t s = 0; s < kStatistics; ++s) peaks_[s] = std::max(peaks_[s], statistics_[s]);
  if (++rows_ % kBlockRows != 0) return;

  const float peaks = histograms_.front().peaks();
  if (trust == Trust::healthy) remembered_peaks_ = std::max(remembered_peaks_, peaks);
  for (std::size_t s = 0; s < kStatistics; ++s) {
    if (peaks > remembered_peaks_) histograms_[s].fade();
    histograms_[s].add(peaks_[s] / kUnits[s]);
  }
  const bool was_strange = bits_of(peaks_) > kCeilingBits;
  peaks_ = {};
  if (was_strange || rows_ < kRowsOfYouth || rows_ % kRowsBetweenFits == 0) fit_tails();
}

void Surprise::fit_tails() {
  const float peaks = histograms_.front().peaks();
  base_bits_ = std::log2(std::max(kBlockRows * peaks / peaks_in_tail(peaks), 1.0F));
  for (std::size_t s = 0; s < kStatistics; ++s) {
    const Tail fit = fit_tail(histograms_[s], is_lumpy_);
    thresholds_[s] = fit.threshold * kUnits[s];
    slopes_[s] = 1 / (fit.scale * kUnits[s]);
    if (s == kTable) slopes_[s] = std::min(slopes_[s], kSteepestTable);
    shapes_[s] = fit.shape;
    ceilings_[s] = tail(s).value_at(kCeilingBits - base_bits_);
  }
  ceilings_[kTable] += kTableHeadroom;
}

}  // namespace shoal::watch
