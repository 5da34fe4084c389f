#pragma once

#include <array>
#include <cstdint>

namespace shoal::watch {

// A histogram of a statistic's peaks, for its upper quantiles: eight bins to the octave, from 1/2 to 128.
// It holds about 60,000 peaks, and then fades by itself.
class PeakHistogram {
 public:
  void add(float peak);
  // Multiplies the weight of all peaks so far by 7/8.
  void fade();

  float peaks() const { return static_cast<float>(total_) / static_cast<float>(one_peak_); }
  // The level that so many of the peaks exceed.
  float exceeded_by(float peaks) const;

  bool operator==(const PeakHistogram&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(counts_, total_, one_peak_, top_bin_);
  }

 private:
  void scale_counts(int eighths);

  std::array<std::uint16_t, 64> counts_{};
  std::uint16_t total_ = 0;
  std::uint8_t one_peak_ = 32;  // Counts are in fixed point so that they can fade, and coarsen as they fill.
  std::uint8_t top_bin_ = 0;    // None above it has been used.
};

}  // namespace shoal::watch
