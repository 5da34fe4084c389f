#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace shoal::watch {

// A histogram of a statistic's peaks, eight bins to the octave from 1/2 to 128, for its upper quantiles.
class PeakHistogram {
 public:
  static constexpr float kMostPeaks = 2000;  // It must be faded before it holds more.

  void add(float peak);
  // Multiplies the weight of all peaks so far by 7/8.
  void fade();

  float peaks() const { return static_cast<float>(total_) / kOnePeak; }
  // The level that so many of the peaks exceed.
  float exceeded_by(float peaks) const;

  bool operator==(const PeakHistogram&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(counts_, total_, top_bin_);
  }

 private:
  static constexpr std::uint16_t kOnePeak = 32;  // Counts are fixed-point, so that they can fade.

  std::array<std::uint16_t, 64> counts_{};
  std::uint16_t total_ = 0;
  std::uint16_t top_bin_ = 0;  // None above it has been used.
};

// A generalised Pareto distribution of what exceeds a threshold.
struct Tail {
  float threshold = 1;
  float scale = 1;
  float shape = 1;  // Near 0 the tail is exponential. At 1/3 it is as heavy as Student's with three degrees.

  // How much rarer than the threshold a value is, and the inverse.
  float bits_beyond(float value) const { return std::log2(1 + shape * (value - threshold) / scale) / shape; }
  float value_at(float bits) const { return threshold + scale * (std::exp2(shape * bits) - 1) / shape; }
};

// The share of the peaks that exceed the threshold is kTailShare, or more while they are few.
float peaks_in_tail(float peaks);
// For peaks scaled so that a normal variable's threshold would be about 1.
Tail fit_tail(const PeakHistogram& histogram, float floor, float kLeastScale);

}  // namespace shoal::watch
