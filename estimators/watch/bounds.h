#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "estimators/watch/reading.h"

namespace shoal::watch {

// The hard limits that a signal keeps to, if it has any. A controller holds a tank between two levels, and an
// overflow is then an alarm though it is only two or three deviations from the mean.
class Bounds {
 public:
  // About one row in 2^bits is so far past a limit. 0 within them.
  float bits(double value) const {
    if (value > upper_.limit) return bits_past(upper_, value);
    return -value > lower_.limit ? bits_past(lower_, -value) : 0;
  }
  // `resolution` is the least change that the signal makes.
  void learn(double value, double deviation, double resolution, Trust trust) {
    upper_.peak = std::max(upper_.peak, value);
    lower_.peak = std::max(lower_.peak, -value);
    if (++rows_ % kBlockRows == 0) end_block(deviation, resolution, trust);
  }

  bool operator==(const Bounds&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(upper_, lower_, rows_, remembered_rows_, most_rows_);
  }

 private:
  static constexpr std::uint64_t kBlockRows = 16;
  static constexpr std::size_t kPeaks = 16;

  // The lower side sees the values negated.
  struct Side {
    double limit = HUGE_VAL;  // Infinite unless the peaks crowd against one.
    double scale = 1;
    double peak = -HUGE_VAL;            // In this block of rows.
    std::array<float, kPeaks> peaks{};  // The largest, descending.

    void keep_peak();
    void forget(std::size_t rank);
    void fit(double range, double resolution);

    bool operator==(const Side&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(limit, scale, peak, peaks);
    }
  };

  float bits_past(const Side& side, double value) const;
  void end_block(double deviation, double resolution, Trust trust);

  Side upper_;
  Side lower_;
  std::uint64_t rows_ = 0;
  double remembered_rows_ = 0;
  double most_rows_ = 16384;  // Beyond these it forgets.
};

}  // namespace shoal::watch
