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
  // Page's cumulative sum of the table's evidence, or 0 unless the last row added to it.
  float table_evidence() const { return statistics_[kTable]; }
  // How many times wider than a normal distribution's the tails of single residuals are.
  Residuals tail_widths() const;

  void learn(Trust trust);
  // Of a row in an incident, learns a little: a spike that keeps coming back in the end becomes a habit.
  void learn_spike();
  void restart() { memory_ = fresh_memory_ = {}; }
  void fit_tails();

  bool operator==(const Surprise&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(memory_, fresh_memory_, ceilings_, statistics_, peaks_, thresholds_, slopes_, shapes_, bits_,
            base_bits_, rows_, histograms_);
  }

 private:
  // The first kRemembered depend on earlier rows too.
  enum Statistic : std::uint8_t { kFastMean, kSlowMean, kFastSquare, kSlowSquare, kTable, kLevel, kStep, kTie, kStatistics };
  static constexpr std::size_t kRemembered = kLevel;
  using Memory = std::array<float, kRemembered>;
  using Statistics = std::array<float, kStatistics>;

  Tail tail(std::size_t s) const {
    return {.threshold = thresholds_[s], .scale = 1 / slopes_[s], .shape = shapes_[s]};
  }
  float bits_of(const Statistics& statistics) const;

  Memory memory_{};
  Memory fresh_memory_{};  // Held under the ceilings, so that it falls back as soon as a fault ends.
  Memory ceilings_{};
  Statistics statistics_{};
  Statistics peaks_{};  // In this block of rows.
  // The fitted tails, laid out for vector instructions.
  Statistics thresholds_{};
  Statistics slopes_{};
  Statistics shapes_{};
  float bits_ = 0;
  float base_bits_ = 0;  // At a threshold.
  std::uint64_t rows_ = 0;
  std::array<PeakHistogram, kStatistics> histograms_{};
};

}  // namespace shoal::watch
