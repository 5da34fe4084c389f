#include "estimators/watch/linear_ties.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace shoal::watch {
namespace {

constexpr double kMostlyPresent = 0.8;  // A signal that is missing more often predicts nothing.
constexpr std::uint32_t kRowsBetweenFades = 256;

// No residual is taken to be finer than its rounding, or than this share of the signal's spread.
constexpr double kRoundingDeviation = 0.3;  // Of one step: 1 / sqrt(12).
constexpr double kFinestShare = 0.003;
constexpr double kLeastChange = 1e-9;

constexpr double kGlitch = 30;  // Deviations.
constexpr double kFarOut = 3;   // Deviations.
// Standard errors of a coefficient. Set on SKAB, whose temperatures drift far out of 400 healthy rows.
constexpr double kCoefficientError = 5;

std::uint64_t bit(std::size_t signal) { return std::uint64_t{1} << signal; }

}  // namespace

LinearTies::LinearTies(std::span<const Series> first_rows)
    : signals_(first_rows.size()), features_(kLags * width()), covariance_(features_.size()) {
  for (std::size_t i = 0; i < width(); ++i) {
    std::vector<double> levels;
    for (const Reading& reading : first_rows[i]) {
      if (!std::isnan(reading.level)) levels.push_back(reading.level);
    }
    if (levels.empty()) continue;
    std::ranges::sort(levels);
    Signal& signal = signals_[i];
    signal.origin = levels[levels.size() / 2];
    const double half_range = (levels[levels.size() * 9 / 10] - levels[levels.size() / 10]) / 2;
    if (std::isnormal(half_range)) {
      signal.unit = half_range;
      // A coarse sensor may rest for nine rows in ten. What it does thrice is no glitch.
      const std::size_t third = std::min<std::size_t>(2, levels.size() - 1);
      signal.first_spread = (levels[levels.size() - 1 - third] - levels[third]) / 2 / half_range;
    } else if (std::isnormal(signal.origin)) {
      signal.unit = std::abs(signal.origin);
    }
  }
}

void LinearTies::advance(std::span<const Reading> row, bool follows_on) {
  const std::size_t count = width();
  std::shift_right(features_.begin(), features_.end(), static_cast<std::ptrdiff_t>(count));
  present_ = follows_on ? Mask{0, present_[0], present_[1]} : Mask{};
  run_rows_ = follows_on ? run_rows_ + 1 : 1;
  for (std::size_t i = 0; i < count; ++i) {
    if (std::isnan(row[i].level)) {
      features_[i] = features_[count + i];
    } else {
      features_[i] =
          std::clamp((row[i].level - signals_[i].origin) / signals_[i].unit, -kFarthest, kFarthest);
      present_[0] |= bit(i);
    }
  }
  // After a break the row stands in for its own past, which does the covariance the least harm.
  for (std::size_t f = count; !follows_on && f < features_.size(); ++f) features_[f] = features_[f - count];

  far_out_ = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!is_present(i)) fill_in(i);
    Signal& signal = signals_[i];
    signal.level = signal.deviation > 0 ? (features_[i] - signal.mean) / signal.deviation : 0;
    if (std::abs(signal.level) > kFarOut) far_out_ |= bit(i);
  }
}

// Signals that are missing together predict each other, which must not run away.
void LinearTies::fill_in(std::size_t signal) {
  const Signal& own = signals_[signal];
  const double reach = std::max(kFarOut * own.deviation, std::abs(features_[signal] - own.mean));
  features_[signal] = std::clamp(own.tie.fit.predict(features_), own.mean - reach, own.mean + reach);
}

bool LinearTies::has_inputs(const Predictor& predictor) const {
  const Mask& needs = predictor.needs;
  return ((needs[0] & ~present_[0]) | (needs[1] & ~present_[1]) | (needs[2] & ~present_[2])) == 0;
}

bool LinearTies::is_predictable(std::size_t signal) const {
  return is_present(signal) && deviation(signal) > 0 && has_inputs(signals_[signal].tie);
}

Residuals LinearTies::residuals(std::size_t signal) const {
  const Signal& own = signals_[signal];
  if (!is_present(signal) || own.deviation == 0) return {};
  return {.level = static_cast<float>(own.level),
          .step = residual(signal, own.step),
          .tie = residual(signal, own.tie)};
}

inline float LinearTies::residual(std::size_t signal, const Predictor& predictor) const {
  if (!has_inputs(predictor)) return 0;
  const double off = (features_[signal] - predictor.fit.predict(features_)) / predictor.fit.deviation;
  const std::uint64_t far_signals = far_out_ & (predictor.needs[0] | predictor.needs[1] | predictor.needs[2]);
  if (far_signals == 0) return static_cast<float>(off);
  return static_cast<float>(
      std::copysign(std::max(0.0, std::abs(off) - extrapolation_error(far_signals)), off));
}

// A coefficient fitted on n rows is off by about 1 / sqrt(n), which shows once its signal drifts far out.
double LinearTies::extrapolation_error(std::uint64_t far_signals) const {
  double farthest = 0;
  for (; far_signals != 0; far_signals &= far_signals - 1) {
    const auto signal = static_cast<std::size_t>(std::countr_zero(far_signals));
    farthest = std::max(farthest, std::abs(signals_[signal].level));
  }
  return kCoefficientError * (farthest - kFarOut) / std::sqrt(learnt_rows_);
}

void LinearTies::note_resolution(std::size_t signal) {
  const bool has_past = (present_[1] & bit(signal)) != 0;
  const double change = std::abs(features_[signal] - (has_past ? features_[width() + signal] : 0));
  double& resolution = signals_[signal].resolution;
  if ((resolution == 0 || change < resolution) && change > kLeastChange) resolution = change;
}

// No incident keeps a glitch out of healthy rows, and one of a thousand deviations would blind its signal.
void LinearTies::tame_glitches() {
  for (std::size_t i = 0; i < width(); ++i) {
    const Signal& signal = signals_[i];
    const double reach = kGlitch * std::max(signal.deviation, signal.first_spread);
    if (reach > 0) features_[i] = std::clamp(features_[i], signal.mean - reach, signal.mean + reach);
  }
}

void LinearTies::learn(Trust trust) {
  if (trust == Trust::healthy) tame_glitches();
  covariance_.add(features_, 1);
  held_.release_into(covariance_);
  ++learnt_rows_;
  if (run_rows_ >= kLags) ++unbroken_rows_;
  for (std::size_t i = 0; i < width(); ++i) {
    if (!is_present(i)) continue;
    ++signals_[i].learnt_rows;
    note_resolution(i);
  }
  if (trust == Trust::healthy) {
    remembered_rows_ = std::max(remembered_rows_, learnt_rows_);
  } else if (++rows_since_fade_ == kRowsBetweenFades) {
    fade();
  }
}

void LinearTies::fade() {
  const double factor = 1 - kRowsBetweenFades / remembered_rows_;
  covariance_.fade(factor);
  learnt_rows_ *= factor;
  unbroken_rows_ *= factor;
  for (Signal& signal : signals_) signal.learnt_rows *= factor;
  rows_since_fade_ = 0;
}

void LinearTies::hold_back() {
  float farthest = 0;
  for (std::size_t i = 0; i < width(); ++i) {
    const Residuals off = residuals(i);
    farthest = std::max({farthest, std::abs(off.level), std::abs(off.step), std::abs(off.tie)});
    // A constant that has moved once has a scale by which to judge its next move.
    if (is_present(i) && signals_[i].resolution == 0) note_resolution(i);
  }
  held_.hold(features_, farthest);
}

void LinearTies::refit(std::size_t signal) {
  Signal& own = signals_[signal];
  own.mean = covariance_.mean(signal);
  if (own.resolution == 0) return;
  const double least_deviation = std::max(kRoundingDeviation * own.resolution, kFinestShare * spread(signal));
  // A missing value is filled in with its prediction, which has no error.
  const double widening = std::sqrt(learnt_rows_ / std::max(own.learnt_rows, 1.0));
  own.deviation = std::max(widening * spread(signal), least_deviation);

  std::vector<std::uint32_t> own_past;
  std::vector<std::uint32_t> candidates;
  for (std::size_t lag = 0; lag < (rows_are_ordered() ? kLags : 1); ++lag) {
    for (std::size_t other = 0; other < width(); ++other) {
      const auto feature = static_cast<std::uint32_t>(lag * width() + other);
      if (feature == signal || signals_[other].learnt_rows < kMostlyPresent * learnt_rows_) continue;
      candidates.push_back(feature);
      if (other == signal) own_past.push_back(feature);
    }
  }
  own.step = select(signal, own_past, least_deviation);
  own.tie = select(signal, candidates, least_deviation);
  own.step.fit.deviation *= widening;
  own.tie.fit.deviation *= widening;
}

LinearTies::Predictor LinearTies::select(std::size_t signal, std::span<const std::uint32_t> candidates,
                                         double least_deviation) const {
  Predictor predictor{.fit = select_regression(covariance_, signal, candidates, least_deviation)};
  for (const Regression::Term& term : predictor.fit.terms)
    predictor.needs[term.feature / width()] |= bit(term.feature % width());
  return predictor;
}

double LinearTies::spread(std::size_t signal) const {
  return std::sqrt(std::max(0.0, covariance_(signal, signal)));
}

double LinearTies::independent_rows(std::size_t signal) const {
  const double variance = covariance_(signal, signal);
  if (variance <= 0 || !rows_are_ordered()) return covariance_.weight();
  const double correlation = std::clamp(covariance_(signal, width() + signal) / variance, 0.0, 1.0);
  return std::max(1.0, covariance_.weight() * (1 - correlation) / (1 + correlation));
}

std::size_t LinearTies::bytes() const {
  std::size_t total = covariance_.bytes() + held_.bytes() + features_.size() * sizeof(double);
  for (const Signal& signal : signals_) {
    const std::size_t terms = signal.step.fit.terms.size() + signal.tie.fit.terms.size();
    total += sizeof(Signal) + terms * sizeof(Regression::Term);
  }
  return total;
}

}  // namespace shoal::watch
