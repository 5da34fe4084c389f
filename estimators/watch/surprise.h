#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "estimators/watch/reading.h"
#include "estimators/watch/tail.h"

namespace shoal::watch {

// How far one reading is from three expectations, each in its own standard deviations; 0 where unknown.
struct Residuals {
  float level = 0;  // Its usual level.
  float step = 0;   // What its own last readings lead to.
  float tie = 0;    // What all its predictors call for.
  float cycle = 0;
  float table = 0;  // Not a residual: the bits of evidence that a tie among symbols is lost.
};

// Turns one signal's residuals into bits of surprise. It follows several statistics of them, for sudden
// faults and for faint lasting ones, and judges each by its own tail, since some signals spike when healthy.
class Surprise {
 public:
  void observe(const Residuals& residuals);
  // One row in 2^bits is as strange as the last one, by its strangest statistic.
  float bits() const { return bits_at(excess_); }
  // The same, leaving out the averages that only remember something that is over.
  float fresh_bits() const;
  // How many times heavier than a normal distribution's the tails of single residuals are.
  Residuals tail_weights() const;
  int top() const;

  void learn(Trust trust);
  void set_drift(float drift) { drift_ = drift; }
  void restart_averages() { averages_ = {}; }
  void fit_tails();

  bool operator==(const Surprise&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(averages_, statistics_, excess_, peaks_, tails_, thresholds_, slopes_, rows_, base_bits_,
            peaks_used_, drift_, blocks_, block_rows_);
  }

 private:
  enum Statistic : std::uint8_t {
    kFastMean,
    kSlowMean,
    kFastSquare,
    kSlowSquare,
    kLevelMean,
    kStepMean,
    kCycleMean,
    kStepSquare,
    kLevel,
    kStep,
    kTie,
    kTable,
    kStatistics
  };
  static constexpr std::size_t kAverages = kLevel;
  using Statistics = std::array<float, kStatistics>;

  float bits_at(float excess) const;
  void end_block(Trust trust);

  std::array<float, kAverages> averages_{};
  Statistics statistics_{};
  float excess_ = 0;    // The largest over its threshold, in units of its tail's scale.
  Statistics peaks_{};  // In this block of rows.
  std::array<Tail, kStatistics> tails_{};
  Statistics thresholds_{};
  Statistics slopes_{};  // 1 / scale
  float rows_ = 0;       // That the tails stand for.
  float base_bits_ = 0;  // At a threshold.
  float peaks_used_ = 1;
  float drift_ = 0;
  std::uint32_t blocks_ = 0;
  std::uint32_t block_rows_ = 0;
};

}  // namespace shoal::watch
