#include "estimators/watch/peak_histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>

namespace shoal::watch {
namespace {

// A float's exponent and the first three bits of its fraction number the bins.
constexpr unsigned kBinShift = 20;
constexpr std::uint32_t kFirstBin = std::bit_cast<std::uint32_t>(0.5F) >> kBinShift;

float lower_edge(std::size_t bin) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(kFirstBin + bin) << kBinShift);
}

}  // namespace

void PeakHistogram::add(float peak) {
  if (total_ > std::numeric_limits<std::uint16_t>::max() - one_peak_) {
    if (one_peak_ == 1) {
      fade();
    } else {
      scale_counts(4);
      one_peak_ /= 2;
    }
  }
  const float kept = std::clamp(peak, lower_edge(0), lower_edge(counts_.size() - 1));
  const auto bin = static_cast<std::uint8_t>((std::bit_cast<std::uint32_t>(kept) >> kBinShift) - kFirstBin);
  counts_[bin] += one_peak_;
  total_ += one_peak_;
  top_bin_ = std::max(top_bin_, bin);
}

void PeakHistogram::fade() { scale_counts(7); }

void PeakHistogram::scale_counts(int eighths) {
  total_ = 0;
  for (std::uint16_t& count : counts_) {
    count = static_cast<std::uint16_t>(count * eighths / 8);
    total_ += count;
  }
}

float PeakHistogram::exceeded_by(float peaks) const {
  auto wanted = static_cast<int>(peaks * static_cast<float>(one_peak_));
  std::size_t bin = top_bin_;
  for (; bin > 0 && counts_[bin] <= wanted; --bin) wanted -= counts_[bin];
  if (bin == 0) return lower_edge(0);
  const float share_above = static_cast<float>(wanted) / static_cast<float>(counts_[bin]);
  return std::lerp(lower_edge(bin + 1), lower_edge(bin), share_above);
}

}  // namespace shoal::watch
