#pragma once

#include <array>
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
  float table = 0;  // Not a residual: the bits of evidence that a tie among symbols is lost.
};

// Turns one signal's residuals into bits of surprise. It follows several statistics of them, for sudden
// faults and for faint lasting ones, and judges each by its own tail, since some signals spike when healthy.
class Surprise {
 public:
  void observe(const Residuals& residuals);
  // About one row in 2^bits is as strange as the last one, by its strangest statistic.
  float bits() const { return bits_; }
  // The same, leaving out what the averages merely remember of something that is over.
  float fresh_bits() const;
  float table_evidence() const { return statistics_[kTable]; }
  // How many times heavier than a normal distribution's the tails of single residuals are.
  Residuals tail_weights() const;

  void learn(Trust trust, bool alone);
  void restart_averages() { averages_ = fresh_averages_ = {}; table_sum_ = fresh_table_sum_ = 0; }
  void fit_tails();

  bool operator==(const Surprise&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(averages_, fresh_averages_, statistics_, bits_, peaks_, tails_, thresholds_, slopes_, ceilings_, base_bits_, blocks_, block_rows_);
  }

 private:
  enum Statistic : std::uint8_t {
    kFastMean, kSlowMean, kFastSquare, kSlowSquare, kLevelMean, kStepMean, kStepSlowSquare, kStepSquare,
    kLevel, kStep, kTie, kTable, kStatistics };
  static constexpr std::size_t kAverages = kLevel;
  using Averages = std::array<float, kAverages>;
  using Statistics = std::array<float, kStatistics>;

  float bits_of(const Statistics& statistics) const;
  void end_block(Trust trust);

  Averages averages_{};
  float table_sum_ = 0, fresh_table_sum_ = 0, table_ceiling_ = 0;
  Averages fresh_averages_{};  // Held under their ceilings, so that they fall back as soon as a fault ends.
  Statistics statistics_{};
  float bits_ = 0;
  Statistics peaks_{};  // In this block of rows.
  Statistics thresholds_{};
  Statistics slopes_{};  // 1 / scale
  Averages ceilings_{};
  float base_bits_ = 0;  // At a threshold.
  std::uint32_t blocks_ = 0;
  std::uint32_t block_rows_ = 0;
  std::array<Tail, kStatistics> tails_{};
};

}  // namespace shoal::watch
