#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "estimators/watch/covariance.h"
#include "estimators/watch/reading.h"
#include "estimators/watch/regression.h"
#include "estimators/watch/surprise.h"

namespace shoal::watch {

// Predicts each of a panel's signals from a few others, now and up to two rows back, and from its own past.
// Feature `lag * width + signal` is a signal's value so many rows ago, in units of its first spread.
class LinearTies {
 public:
  static constexpr std::size_t kLags = 3;

  LinearTies() = default;
  // Takes only the units from these rows.
  explicit LinearTies(std::span<const Series> first_rows);

  void advance(std::span<const Reading> row, bool follows_on);
  Residuals residuals(std::size_t signal) const;

  void learn(Trust trust);
  // For a row of an incident, instead: it is learnt much later, and given little weight.
  void hold_back();
  void refit(std::size_t signal);
  void flush() { covariance_.flush(); }

  std::size_t width() const { return signals_.size(); }
  std::span<const double> features() const { return features_; }
  bool is_present(std::size_t signal) const { return (present_[0] >> signal & 1U) != 0; }
  bool is_predictable(std::size_t signal) const;
  const Regression& tie(std::size_t signal) const { return signals_[signal].tie; }
  const Regression& step(std::size_t signal) const { return signals_[signal].step; }
  double mean(std::size_t signal) const { return signals_[signal].mean; }
  double deviation(std::size_t signal) const { return signals_[signal].deviation; }
  // How many rows' worth of evidence there is about its mean, given that each resembles the one before.
  double independent_rows(std::size_t signal) const;
  double spread_in_own_units(std::size_t signal) const;
  double in_own_units(std::size_t signal, double feature) const {
    return signals_[signal].origin + signals_[signal].unit * feature;
  }
  std::size_t bytes() const;

  bool operator==(const LinearTies&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(signals_, features_, present_, far_out_, covariance_, held_back_, clock_, learnt_rows_,
            unbroken_rows_, suspect_rows_, run_);
  }

 private:
  using Mask = std::array<std::uint64_t, kLags>;  // A bit for each feature.

  struct Signal {
    double origin = 0;
    double unit = 1;
    double resolution = 0;   // The least change seen; 0 while there has been none.
    double learnt_rows = 0;  // In which it was present.
    double mean = 0;
    double deviation = 0;
    Regression step;
    Regression tie;
    Mask needs{};
    float level = 0;  // The last reading, in deviations from the mean.

    bool operator==(const Signal&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(origin, unit, resolution, learnt_rows, mean, deviation, step, tie, needs, level);
    }
  };

  struct HeldRow {
    std::uint64_t due = 0;
    double weight = 0;
    std::vector<float> features;

    bool operator==(const HeldRow&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(due, weight, features);
    }
  };

  double extrapolation_error(const Regression& fit) const;
  void release_held_rows();
  void note_resolution(std::size_t signal, double change);

  std::vector<Signal> signals_;
  std::vector<double> features_;  // A missing value is filled in with its prediction.
  Mask present_{};
  std::uint64_t far_out_ = 0;  // A bit for each signal that is outside the range that the fits have seen.
  Covariance covariance_;
  std::vector<HeldRow> held_back_;
  std::uint64_t clock_ = 0;
  double learnt_rows_ = 0;
  double unbroken_rows_ = 0;        // Of those, the ones with all their lags.
  std::uint64_t suspect_rows_ = 0;  // In a row, up to now.
  std::uint32_t run_ = 0;
};

}  // namespace shoal::watch
