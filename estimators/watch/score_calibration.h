#pragma once

#include <cstdint>

#include "estimators/watch/peak_histogram.h"

namespace shoal::watch {

// Corrects a system's joint surprise by its record. Theory cannot say how far its signals repeat each other,
// or how well their tails extrapolate, but the peaks of the score itself can.
class ScoreCalibration {
 public:
  void learn(double bits);
  // What to subtract, so that healthy rows reach `alarm_bits` about once in 2^alarm_bits.
  double offset(double alarm_bits) const;

  bool operator==(const ScoreCalibration&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(histogram_, peak_, rows_, rare_level_, slope_);
  }

 private:
  PeakHistogram histogram_;
  double peak_ = 0;  // In this block of rows.
  std::uint64_t rows_ = 0;
  double rare_level_ = 0;
  double slope_ = 1;  // What the score gains for each halving of the rate.
};

}  // namespace shoal::watch
