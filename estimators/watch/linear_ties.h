#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "estimators/watch/covariance.h"
#include "estimators/watch/held_rows.h"
#include "estimators/watch/reading.h"
#include "estimators/watch/regression.h"
#include "estimators/watch/residuals.h"

namespace shoal::watch {

// Predicts each of a panel's signals from a few others, now and up to two rows back, and from its own past.
// Feature `lag * width + signal` is a signal's value so many rows ago, in units of its first spread.
class LinearTies {
 public:
  static constexpr std::size_t kLags = 3;
  static constexpr double kFarthest = 1e12;  // Of a feature. Their products must fit single precision.

  LinearTies() = default;
  // Takes only the units from these rows.
  explicit LinearTies(std::span<const Series> first_rows);

  void advance(std::span<const Reading> row, bool follows_on);
  Residuals residuals(std::size_t signal) const;

  void learn(Trust trust);
  // For a row of an incident, instead.
  void hold_back();
  // The fits see learnt rows in batches. This ends the batch.
  void flush() { covariance_.flush(); }
  void refit(std::size_t signal);

  std::size_t width() const { return signals_.size(); }
  // A missing value is filled in with its prediction.
  std::span<const double> features() const { return features_; }
  bool is_present(std::size_t signal) const { return (present_[0] >> signal & 1U) != 0; }
  // Whether it varies, and it and all its predictors are present.
  bool is_predictable(std::size_t signal) const;
  const Regression& tie(std::size_t signal) const { return signals_[signal].tie.fit; }
  const Regression& step(std::size_t signal) const { return signals_[signal].step.fit; }
  double mean(std::size_t signal) const { return signals_[signal].mean; }
  double resolution(std::size_t signal) const { return signals_[signal].resolution; }
  // 0 for a constant, and otherwise no less than its rounding.
  double deviation(std::size_t signal) const { return signals_[signal].deviation; }
  // How many rows' worth of evidence there is about its mean, given that each resembles the one before.
  double independent_rows(std::size_t signal) const;

  double in_own_units(std::size_t signal, double feature) const {
    return signals_[signal].origin + signals_[signal].unit * feature;
  }
  double spread_in_own_units(std::size_t signal) const { return signals_[signal].unit * spread(signal); }
  std::size_t bytes() const;

  bool operator==(const LinearTies&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(signals_, features_, present_, far_out_, run_rows_, covariance_, held_, learnt_rows_,
            unbroken_rows_, remembered_rows_, rows_since_fade_);
  }

 private:
  using Mask = std::array<std::uint64_t, kLags>;  // A bit for each feature.

  struct Predictor {
    Regression fit;
    Mask needs{};

    bool operator==(const Predictor&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(fit, needs);
    }
  };

  struct Signal {
    double origin = 0;
    double unit = 1;
    double first_spread = 0;  // In units; 0 if its first rows hardly varied.
    double resolution = 0;    // The least change seen; 0 while there has been none.
    double learnt_rows = 0;   // In which it was present.
    double mean = 0;
    double deviation = 0;
    double level = 0;  // The last value, in deviations from the mean.
    Predictor step;
    Predictor tie;

    bool operator==(const Signal&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(origin, unit, first_spread, resolution, learnt_rows, mean, deviation, level, step, tie);
    }
  };

  void fill_in(std::size_t signal);
  bool has_inputs(const Predictor& predictor) const;
  float residual(std::size_t signal, const Predictor& predictor) const;
  double extrapolation_error(std::uint64_t far_signals) const;
  void note_resolution(std::size_t signal);
  void tame_glitches();
  void fade();
  Predictor select(std::size_t signal, std::span<const std::uint32_t> candidates,
                   double least_deviation) const;
  double spread(std::size_t signal) const;
  bool rows_are_ordered() const { return 2 * unbroken_rows_ >= learnt_rows_; }

  std::vector<Signal> signals_;
  std::vector<double> features_;
  Mask present_{};
  std::uint64_t far_out_ = 0;   // A bit for each signal that is outside the range of the fits.
  std::uint64_t run_rows_ = 0;  // Since the last break.
  Covariance covariance_;
  HeldRows held_;
  double learnt_rows_ = 0;
  double unbroken_rows_ = 0;  // Of those, the ones with all their lags.
  double remembered_rows_ = 8192;
  std::uint32_t rows_since_fade_ = 0;
};

}  // namespace shoal::watch
