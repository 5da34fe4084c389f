#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace shoal::watch {

// A histogram of a statistic's peaks, eight bins to the octave from 1/2 to 128, for its upper quantiles.
class Tail {
 public:
  static constexpr float kMostPeaks = 2000;  // It must be faded before it holds more.

  void add(float peak);
  // Multiplies the weight of all peaks so far by 7/8.
  void fade();

  float peaks() const { return static_cast<float>(total_) / kOnePeak; }
  // The levels that so many of the peaks exceed, which must be ascending.
  std::array<float, 3> exceeded_by(std::array<float, 3> counts) const;

  bool operator==(const Tail&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(counts_, total_);
  }

 private:
  static constexpr std::uint16_t kOnePeak = 32;  // Counts are fixed-point, so that they can fade.

  std::array<std::uint16_t, 64> counts_{};
  std::uint16_t total_ = 0;
};

}  // namespace shoal::watch
