#include "estimators/watch/tail.h"

#include <algorithm>

namespace shoal::watch {

void Tail::add(float peak) {
  if (peak <= largest_.back()) return;
  std::size_t rank = kPeaks - 1;
  for (; rank > 0 && largest_[rank - 1] < peak; --rank) largest_[rank] = largest_[rank - 1];
  largest_[rank] = peak;
}

void Tail::forget(std::size_t rank) {
  const Fit lower_half = fit(kPeaks, kPeaks / 2);
  std::shift_left(largest_.begin() + static_cast<std::ptrdiff_t>(rank), largest_.end(), 1);
  largest_.back() = std::max(0.0F, lower_half.threshold - lower_half.scale / kPeaks);
}

Tail::Fit Tail::fit(std::size_t peaks, std::size_t outliers) const {
  const float threshold = largest_[peaks - 1];
  float excess = 0;
  for (std::size_t rank = 0; rank + 1 < peaks; ++rank)
    excess += largest_[std::max(rank, outliers)] - threshold;
  return {.threshold = threshold, .scale = excess / static_cast<float>(peaks - 1 - outliers)};
}

}  // namespace shoal::watch
