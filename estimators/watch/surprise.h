#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "estimators/watch/peak_histogram.h"
#include "estimators/watch/reading.h"
#include "estimators/watch/residuals.h"
#include "estimators/watch/tail.h"

namespace shoal::watch {

// Turns one signal's residuals into bits of surprise. It follows eight statistics of them, for sudden faults
// and for faint lasting ones, and judges each by its own tail, since some signals spike when healthy.
class Surprise {
 public:
  // `table_evidence` is from SymbolTies, and `bound_bits` from Bounds.
  void observe(const Residuals& residuals, float table_evidence, float bound_bits);
  // About one row in 2^bits is as strange as the last one, by its strangest statistic.
  float bits() const { return bits_; }
  // The same, leaving out what the averages merely remember of something that is over.
  float fresh_bits() const;
  // Page's cumulative sum of the table's evidence, or 0 unless the last row added to it.
  float summed_table_evidence() const { return statistics_[kTable]; }
  // How many times wider than a normal distribution's the tail of each residual is.
  Residuals tail_widths() const;

  void learn(Trust trust);
  // For a row of an incident, instead. It learns a little, so that a spike that keeps coming back is in the
  // end taken for a habit.
  void learn_spike();
  void fit_tails();
  // As for fit_tail().
  void set_lumpy(bool is_lumpy) { is_lumpy_ = is_lumpy; }
  // Forgets the evidence of an incident that is over.
  void restart() { averages_ = fresh_averages_ = {}; }

  bool operator==(const Surprise&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(averages_, fresh_averages_, ceilings_, statistics_, peaks_, thresholds_, slopes_, shapes_, bits_,
            bound_bits_, base_bits_, remembered_peaks_, is_lumpy_, rows_, histograms_);
  }

 private:
  enum Statistic : std::uint8_t {
    kFastMean,  // Moving averages of the tie's residual, and of its square.
    kSlowMean,
    kFastSquare,
    kSlowSquare,
    kTable,
    kLevel,  // The residuals themselves.
    kStep,
    kTie,
    kStatistics
  };
  using Statistics = std::array<float, kStatistics>;

  Tail tail(std::size_t statistic) const;
  float bits_of(const Statistics& statistics) const;

  Statistics averages_{};
  Statistics fresh_averages_{};  // Held under the ceilings, so that they fall back as soon as a fault ends.
  Statistics ceilings_{};
  Statistics statistics_{};
  Statistics peaks_{};  // In this block of rows.
  // The fitted tails, laid out for vector instructions. A slope is 1 / scale.
  Statistics thresholds_{};
  Statistics slopes_{};
  Statistics shapes_{};
  float bits_ = 0;
  float bound_bits_ = 0;
  float base_bits_ = 0;  // At a threshold.
  float remembered_peaks_ = 1024;
  bool is_lumpy_ = false;
  std::uint64_t rows_ = 0;
  std::array<PeakHistogram, kStatistics> histograms_{};
};

}  // namespace shoal::watch
