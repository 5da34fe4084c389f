#include "estimators/watch/tail.h"

#include <algorithm>
#include <bit>

namespace shoal::watch {
namespace {

// A float's exponent and its first three bits number the bins.
constexpr unsigned kBinShift = 20;
constexpr std::uint32_t kFirstBin = std::bit_cast<std::uint32_t>(0.5F) >> kBinShift;

constexpr float kBulkShare = 0.5;
constexpr float kTailShare = 0.08;
constexpr float kFewestPeaks = 2;
constexpr float kHabitPeaks = 2.5;
constexpr float kHabitExcess = 6;

constexpr float kLeastShape = 0.02;
constexpr float kPriorShape = 0.0625;
constexpr float kMostShape = 0.33;
constexpr float kShapeRows = 10;

float lower_edge(std::size_t bin) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(kFirstBin + bin) << kBinShift);
}

}  // namespace

void PeakHistogram::add(float peak) {
  const float kept = std::clamp(peak, lower_edge(0), lower_edge(counts_.size() - 1));
  const auto bin = static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(kept) >> kBinShift) - kFirstBin);
  counts_[bin] += kOnePeak;
  total_ += kOnePeak;
  top_bin_ = std::max(top_bin_, bin);
}

void PeakHistogram::fade() {
  total_ = 0;
  for (std::uint16_t& count : counts_) {
    count = static_cast<std::uint16_t>(count * 7 / 8);
    total_ += count;
  }
}

float PeakHistogram::exceeded_by(float peaks) const {
  auto wanted = static_cast<int>(peaks * kOnePeak);
  std::size_t bin = top_bin_;
  for (; bin > 0 && counts_[bin] <= wanted; --bin) wanted -= counts_[bin];
  if (bin == 0) return lower_edge(0);
  const float above = static_cast<float>(wanted) / static_cast<float>(counts_[bin]);
  return std::lerp(lower_edge(bin + 1), lower_edge(bin), above);
}

float peaks_in_tail(float peaks) { return std::max(kTailShare * peaks, kFewestPeaks); }

Tail fit_tail(const PeakHistogram& histogram, float floor, float kLeastScale) {
  const float in_tail = peaks_in_tail(histogram.peaks());
  const float in_bulk = in_tail * kBulkShare / kTailShare;
  const float many = std::min(in_bulk, std::max(kBulkShare * histogram.peaks(), 2 * in_tail));
  const float high = histogram.exceeded_by(in_tail);
  const float inner_span = std::log(many / in_tail);
  Tail tail{.threshold = std::max(high, floor)};
  tail.scale = std::max((high - histogram.exceeded_by(many)) / inner_span, kLeastScale * tail.threshold);
  tail.shape = kPriorShape;
  if (in_tail <= kHabitPeaks) return tail;

  const float outer_span = std::log(in_tail / kHabitPeaks);
  const float habit = std::max(histogram.exceeded_by(kHabitPeaks) - tail.threshold, 1e-3F);
  const float shape = 2 * std::log(habit / outer_span / tail.scale) / (inner_span + outer_span);
  const float credence = in_tail / (in_tail + kShapeRows);
  tail.shape =
      std::clamp(std::lerp(kPriorShape, std::clamp(shape, -0.1F, 0.5F), credence), kLeastShape, kMostShape);
  tail.scale = std::max(tail.scale, habit / kHabitExcess);
  return tail;
}

}  // namespace shoal::watch
