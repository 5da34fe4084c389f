#pragma once

#include <cstdint>

#include "estimators/watch/tail.h"

namespace shoal::watch {

// Corrects a system's joint surprise by its record. Theory cannot say how far its signals repeat each other,
// or how well their tails extrapolate, but the peaks of the score itself can.
class ScoreCalibration {
 public:
  void learn(double bits);
  // What to subtract, so that healthy rows reach `alarm_bits` once in 2^alarm_bits.
  double offset(double alarm_bits) const;

  bool operator==(const ScoreCalibration&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(histogram_, peak_, rows_, level_, level_bits_, slope_, credence_);
  }

 private:
  PeakHistogram histogram_;
  double peak_ = 0;  // In this block of rows.
  std::uint64_t rows_ = 0;
  double level_ = 0;  // One row in 2^level_bits_ starts an excursion above it.
  double level_bits_ = 0;
  double slope_ = 1;
  double credence_ = 0;
};

}  // namespace shoal::watch
