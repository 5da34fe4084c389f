#pragma once

#include <array>
#include <cstddef>

namespace shoal::watch {

// The upper tail of a statistic, by peaks over a threshold: it keeps the largest peaks, and takes their
// excesses over the least of them to be exponential.
class Tail {
 public:
  static constexpr std::size_t kPeaks = 16;

  struct Fit {
    float threshold;
    float scale;  // The mean excess.
  };

  void add(float peak);
  // Drops the peak of this rank. The one that would have come next after the least takes its place.
  void forget(std::size_t rank);
  // From the largest `peaks`, of which the first `outliers` count only as much as the next.
  Fit fit(std::size_t peaks, std::size_t outliers) const;

  bool operator==(const Tail&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(largest_);
  }

 private:
  std::array<float, kPeaks> largest_{};  // Descending.
};

}  // namespace shoal::watch
