#include "estimators/watch/regression.h"

#include <algorithm>
#include <cmath>

namespace shoal::watch {
namespace {

// Eight did worse on the ASD servers, and twenty hardly better anywhere.
constexpr std::size_t kMostTerms = 12;

constexpr double kCollinear = 1e-5;  // Share of a candidate's variance, below which the rest is rounding.

// A chosen candidate, made orthogonal to those before it: a column of a Cholesky factor.
struct Direction {
  std::size_t candidate;
  std::vector<double> loadings;  // Of each candidate.
  double target_loading;
};

}  // namespace

Regression select_regression(const Covariance& covariance, std::size_t target,
                             std::span<const std::uint32_t> candidates, double least_deviation) {
  const std::size_t count = candidates.size();
  const double rows = covariance.weight();
  const double penalty = 2 * std::log(static_cast<double>(count) + 1) + 4;
  const double least_share = -std::expm1(-penalty / rows);

  // What the chosen candidates leave of each variance, and of each covariance with the target.
  double residual = covariance(target, target);
  std::vector<double> variances(count);
  std::vector<double> shared(count);
  std::vector<double> least_variances(count);
  for (std::size_t c = 0; c < count; ++c) {
    variances[c] = covariance(candidates[c], candidates[c]);
    shared[c] = covariance(candidates[c], target);
    least_variances[c] = std::max(kCollinear * variances[c], 1e-30);
  }

  const double close_enough = least_deviation * least_deviation / 10;
  std::vector<Direction> chosen;
  while (chosen.size() < kMostTerms && residual > close_enough) {
    std::size_t best = count;
    double best_gain = least_share * residual;
    for (std::size_t c = 0; c < count; ++c) {
      if (variances[c] <= least_variances[c] || shared[c] * shared[c] <= best_gain * variances[c]) continue;
      best = c;
      best_gain = shared[c] * shared[c] / variances[c];
    }
    if (best == count) break;

    const double length = std::sqrt(variances[best]);
    Direction next{
        .candidate = best, .loadings = std::vector<double>(count), .target_loading = shared[best] / length};
    for (std::size_t c = 0; c < count; ++c) next.loadings[c] = covariance(candidates[c], candidates[best]);
    for (const Direction& earlier : chosen) {
      const double overlap = earlier.loadings[best];
      for (std::size_t c = 0; c < count; ++c) next.loadings[c] -= overlap * earlier.loadings[c];
    }
    for (std::size_t c = 0; c < count; ++c) {
      next.loadings[c] /= length;
      variances[c] -= next.loadings[c] * next.loadings[c];
      shared[c] -= next.loadings[c] * next.target_loading;
    }
    residual -= best_gain;
    chosen.push_back(std::move(next));
  }

  Regression fit{.terms = std::vector<Regression::Term>(chosen.size()), .intercept = covariance.mean(target)};
  for (std::size_t k = chosen.size(); k-- > 0;) {
    double rest = chosen[k].target_loading;
    for (std::size_t later = k + 1; later < chosen.size(); ++later)
      rest -= fit.terms[later].coefficient * chosen[k].loadings[chosen[later].candidate];
    fit.terms[k] = {.feature = candidates[chosen[k].candidate],
                    .coefficient = rest / chosen[k].loadings[chosen[k].candidate]};
    fit.intercept -= fit.terms[k].coefficient * covariance.mean(fit.terms[k].feature);
  }
  // Each term was picked for fitting these very rows, so new rows will be fitted less well.
  const double optimism = 1 + penalty * static_cast<double>(chosen.size()) / rows;
  fit.deviation = std::max(least_deviation, std::sqrt(std::max(0.0, residual) * optimism));
  return fit;
}

}  // namespace shoal::watch
