#include "estimators/watch/tail.h"

#include <algorithm>
#include <bit>

namespace shoal::watch {
namespace {

// A float's exponent and its first three bits number the bins.
constexpr unsigned kBinShift = 20;
constexpr std::uint32_t kFirstBin = std::bit_cast<std::uint32_t>(0.5F) >> kBinShift;

float lower_edge(std::size_t bin) { return std::bit_cast<float>(static_cast<std::uint32_t>(kFirstBin + bin) << kBinShift); }

}  // namespace

void Tail::add(float peak) {
  const float kept = std::clamp(peak, lower_edge(0), lower_edge(counts_.size() - 1));
  counts_[(std::bit_cast<std::uint32_t>(kept) >> kBinShift) - kFirstBin] += kOnePeak;
  total_ += kOnePeak;
}

void Tail::fade() {
  total_ = 0;
  for (std::uint16_t& count : counts_) {
    count = static_cast<std::uint16_t>(count * 7 / 8);
    total_ += count;
  }
}

std::array<float, 3> Tail::exceeded_by(std::array<float, 3> counts) const {
  std::array<float, 3> levels{};
  std::size_t bin = counts_.size() - 1;
  int above = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const auto wanted = static_cast<int>(counts[i] * kOnePeak);
    for (; bin > 0 && above + counts_[bin] <= wanted; --bin) above += counts_[bin];
    const float within = bin == 0 ? 1 : static_cast<float>(wanted - above) / counts_[bin];
    levels[i] = lower_edge(bin + 1) - within * (lower_edge(bin + 1) - lower_edge(bin));
  }
  return levels;
}

}  // namespace shoal::watch
