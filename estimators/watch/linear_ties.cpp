#include "estimators/watch/linear_ties.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace shoal::watch {
namespace {

constexpr double kFarthest = 1e12;  // In units. Products of features must fit single precision.
constexpr double kMostlyPresent = 0.8;
constexpr float kCovMemory = 8192;
constexpr std::uint64_t kFadeEvery = 256;
constexpr float kHeldFor = 1000;
constexpr float kMostHeld = 32;
constexpr float kHeldDeviations = 8;
constexpr float kRounding = 0.3;
constexpr float kFinest = 0.003;

constexpr float kFarFrom = 3;
constexpr float kAllow = 3;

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
    const double spread = levels[levels.size() * 9 / 10] / 2 - levels[levels.size() / 10] / 2;
    signal.unit = std::isnormal(spread) ? spread : std::isnormal(signal.origin) ? std::abs(signal.origin) : 1;
  }
}

void LinearTies::advance(std::span<const Reading> row, bool follows_on) {
  const std::size_t n = width();
  std::copy_backward(features_.begin(), features_.end() - static_cast<std::ptrdiff_t>(n), features_.end());
  present_ = follows_on ? Mask{0, present_[0], present_[1]} : Mask{};
  run_ = follows_on ? std::min<std::uint32_t>(run_ + 1, kLags) : 1;
  for (std::size_t i = 0; i < n; ++i) {
    if (std::isnan(row[i].level)) continue;
    features_[i] = std::clamp((row[i].level - signals_[i].origin) / signals_[i].unit, -kFarthest, kFarthest);
    present_[0] |= std::uint64_t{1} << i;
  }
  if (!follows_on) {
    for (std::size_t f = n; f < features_.size(); ++f) features_[f] = features_[f - n];
  }
  for (std::size_t i = 0; i < n; ++i) {
    if (is_present(i)) continue;
    const Signal& signal = signals_[i];
    // Signals that are missing together predict each other, which must not run away.
    const double reach = std::max(4 * signal.deviation, std::abs(features_[i] - signal.mean));
    features_[i] = std::clamp(signal.tie.predict(features_), signal.mean - reach, signal.mean + reach);
  }
  far_out_ = 0;
  for (std::size_t i = 0; i < n; ++i) {
    Signal& signal = signals_[i];
    signal.level =
        signal.deviation > 0 ? static_cast<float>((features_[i] - signal.mean) / signal.deviation) : 0;
    far_out_ |= std::uint64_t{std::abs(signal.level) > kFarFrom} << i;
  }
}

// A coefficient fitted on n rows is off by about 1/sqrt(n), which shows once its signal drifts far out.
double LinearTies::extrapolation_error(const Regression& fit) const {
  if ((fit.signals & far_out_) == 0) return 0;
  float farthest = 0;
  for (std::uint64_t rest = fit.signals & far_out_; rest != 0; rest &= rest - 1)
    farthest = std::max(farthest, std::abs(signals_[static_cast<std::size_t>(std::countr_zero(rest))].level));
  return kAllow * (farthest - kFarFrom) / std::sqrt(learnt_rows_);
}

bool LinearTies::is_predictable(std::size_t signal) const {
  const Mask& needs = signals_[signal].needs;
  return signals_[signal].deviation > 0 &&
         ((needs[0] & ~present_[0]) | (needs[1] & ~present_[1]) | (needs[2] & ~present_[2])) == 0;
}

Residuals LinearTies::residuals(std::size_t i) const {
  const Signal& signal = signals_[i];
  if (!is_present(i) || signal.deviation == 0) return {};
  const auto from = [&](const Regression& fit) {
    const double residual = (features_[i] - fit.predict(features_)) / fit.deviation;
    if (far_out_ == 0) return static_cast<float>(residual);
    return static_cast<float>(
        std::copysign(std::max(0.0, std::abs(residual) - extrapolation_error(fit)), residual));
  };
  const bool has_past = ((present_[1] & present_[2]) >> i & 1U) != 0;
  return {.level = signal.level,
          .step = has_past ? from(signal.step) : 0,
          .tie = is_predictable(i) ? from(signal.tie) : 0};
}

void LinearTies::note_resolution(std::size_t signal, double change) {
  double& resolution = signals_[signal].resolution;
  if (change > 1e-9 && (resolution == 0 || change < resolution)) resolution = change;
}

void LinearTies::learn(Trust trust) {
  ++clock_;

  suspect_rows_ = 0;
  covariance_.add(features_, 1);
  ++learnt_rows_;
  if (run_ == kLags) ++unbroken_rows_;
  for (std::size_t i = 0; i < width(); ++i) {
    if (!is_present(i)) continue;
    ++signals_[i].learnt_rows;
    note_resolution(i, std::abs(features_[i] - ((present_[1] >> i & 1U) != 0 ? features_[width() + i] : 0)));
  }
  release_held_rows();
  if (trust == Trust::ordinary && clock_ % kFadeEvery == 0) {
    const double factor = 1 - kFadeEvery / kCovMemory;
    covariance_.fade(factor);
    learnt_rows_ *= factor;
    unbroken_rows_ *= factor;
    for (Signal& signal : signals_) signal.learnt_rows *= factor;
  }
}

// Of an incident's rows only the 1st, 2nd, 4th and so on are kept, and none may weigh more than a residual
// of kHeldDeviations does. That is enough to learn how a standby pump acts, and too little to spoil a fit.
void LinearTies::hold_back() {
  ++clock_;
  for (std::size_t i = 0; i < width(); ++i) {
    if (signals_[i].resolution == 0 && is_present(i)) note_resolution(i, std::abs(features_[i]));
  }
  if (!std::has_single_bit(++suspect_rows_) || held_back_.size() >= kMostHeld) return;
  double farthest = kHeldDeviations;
  for (std::size_t i = 0; i < width(); ++i) {
    const Residuals off = residuals(i);
    farthest = std::max<double>({farthest, std::abs(off.level), std::abs(off.step), std::abs(off.tie)});
  }
  held_back_.push_back({.due = clock_ + std::uint64_t(kHeldFor),
                        .weight = std::pow(kHeldDeviations / farthest, 2),
                        .features = {features_.begin(), features_.end()}});
}

void LinearTies::release_held_rows() {
  if (held_back_.empty() || held_back_.front().due > clock_) return;
  const HeldRow& row = held_back_.front();
  covariance_.add(std::vector<double>(row.features.begin(), row.features.end()), row.weight);
  for (std::size_t i = 0; i < width(); ++i)
    note_resolution(i, std::abs(row.features[i] - row.features[width() + i]));
  held_back_.erase(held_back_.begin());
}

void LinearTies::refit(std::size_t i) {
  Signal& signal = signals_[i];
  signal.mean = covariance_.mean(i);
  if (signal.resolution == 0) {
    signal.tie.intercept = signal.mean;
    return;
  }
  const double spread = std::sqrt(std::max(0.0, covariance_(i, i)));
  const double least_deviation = std::max(kRounding * signal.resolution, kFinest * spread);
  signal.deviation = std::max(spread, least_deviation);

  const std::size_t lags = unbroken_rows_ >= learnt_rows_ / 2 ? kLags : 1;
  std::vector<std::uint32_t> own_past;
  std::vector<std::uint32_t> candidates;
  for (std::size_t lag = 0; lag < lags; ++lag) {
    for (std::size_t other = 0; other < width(); ++other) {
      const auto feature = static_cast<std::uint32_t>(lag * width() + other);
      if (feature == i || signals_[other].learnt_rows < kMostlyPresent * learnt_rows_) continue;

      candidates.push_back(feature);
      if (other == i) own_past.push_back(feature);
    }
  }
  signal.step = select_regression(covariance_, i, own_past, least_deviation);
  signal.tie = select_regression(covariance_, i, candidates, least_deviation);
  for (Regression* fit : {&signal.step, &signal.tie})
    for (const auto& term : fit->terms) fit->signals |= std::uint64_t{1} << term.feature % width();
  signal.needs = {std::uint64_t{1} << i, 0, 0};
  for (const Regression::Term& term : signal.tie.terms)
    signal.needs[term.feature / width()] |= std::uint64_t{1} << term.feature % width();
}

double LinearTies::spread_in_own_units(std::size_t signal) const {
  return signals_[signal].unit * std::sqrt(std::max(0.0, covariance_(signal, signal)));
}

double LinearTies::independent_rows(std::size_t signal) const {
  const double variance = (covariance_(signal, signal) + covariance_(width() + signal, width() + signal)) / 2;
  const bool has_past = variance > 0 && unbroken_rows_ >= learnt_rows_ / 2;
  const double correlation =
      has_past ? std::clamp(covariance_(signal, width() + signal) / variance, 0.0, 1.0) : 0;
  return std::max(1.0, covariance_.weight() * (1 - correlation) / (1 + correlation));
}

std::size_t LinearTies::bytes() const {
  std::size_t total = covariance_.bytes() + features_.size() * sizeof(double) +
                      held_back_.size() * (sizeof(HeldRow) + features_.size() * sizeof(float));
  for (const Signal& signal : signals_)
    total += sizeof(Signal) + (signal.step.terms.size() + signal.tie.terms.size()) * sizeof(Regression::Term);
  return total;
}

}  // namespace shoal::watch
