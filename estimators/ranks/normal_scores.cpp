#include "estimators/ranks/normal_scores.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace shoal {
namespace {

constexpr std::size_t kHighestOrder = 8;
constexpr std::size_t kRowsPerWeight = 50;
constexpr std::size_t kSlowestCosines = 4;

// Abramowitz and Stegun, 26.2.23. It is within 0.0005, far finer than the grades.
double normal_quantile(double share) {
  const double t = std::sqrt(-2 * std::log(std::min(share, 1 - share)));
  const double z =
      t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  return share < 0.5 ? -z : z;
}

Series scores_of(const FineDetail& detail) {
  const Column& grades = detail.grades;
  if (grades.symbols.empty()) return {};
  std::vector<Count> counts = symbol_counts(grades);
  for (const Row row : detail.filled) --counts[grades.symbols[row]];
  const auto present = static_cast<double>(grades.symbols.size() - detail.filled.size());
  Series by_grade;
  double below = 0;
  double mean = 0;
  for (const Count count : counts) {
    by_grade.push_back(count == 0 ? 0 : normal_quantile((below + count / 2.0) / present));
    below += count;
    mean += by_grade.back() * count / present;
  }
  Series scores(grades.symbols.size());
  std::ranges::transform(grades.symbols, scores.begin(),
                         [&](Symbol grade) { return by_grade[grade] - mean; });
  for (const Row row : detail.filled) scores[row] = 0;
  return standardised(std::move(scores));
}

// Under noise, a drift is too long a memory for the autoregression, and two unrelated drifts correlate. So
// the slowest cosines, of up to two periods in the window, are taken out.
class DriftFilter {
 public:
  explicit DriftFilter(std::size_t rows) : cosines_(std::min(kSlowestCosines, rows / kRowsPerWeight)) {
    for (double halves = 1; Series & cosine : cosines_) {
      const double step = halves++ * std::numbers::pi / static_cast<double>(rows);
      for (std::size_t row = 0; row < rows; ++row)
        cosine.push_back(std::numbers::sqrt2 * std::cos(step * (static_cast<double>(row) + 0.5)));
    }
  }

  void apply(Series& series) const {
    for (const Series& cosine : cosines_) add_multiple(series, -mean_product(series, cosine), cosine);
  }

 private:
  std::vector<Series> cosines_;  // Standardised, and uncorrelated with each other.
};

}  // namespace

NormalScores normal_scores(const Observations& window, bool ordered) {
  const std::size_t order =
      ordered ? std::min(kHighestOrder, row_count(window.frame) / kRowsPerWeight + 1) : 0;
  NormalScores scores{.values = std::vector<Series>(window.frame.size()), .innovations = scores.values};
  const DriftFilter drift_filter(ordered ? row_count(window.frame) : 0);
  for (std::size_t i = 0; i < window.details.size(); ++i) {
    const FineDetail& detail = window.details[i];
    scores.values[i] = scores_of(detail);
    if (scores.values[i].empty()) continue;
    // A gap held at the mean would be a leap for a slow signal, and shared gaps would leap together.
    Series bridged = scores.values[i];
    const double memory = order > 0 ? autocorrelations(bridged, 1).front() : 0;
    for (const Row row : detail.filled) bridged[row] = row > 0 ? memory * bridged[row - 1] : 0;
    Series left = innovations(standardised(std::move(bridged)), order);
    drift_filter.apply(left);
    for (const Row row : detail.filled) left[row] = 0;
    scores.innovations[i] = standardised(std::move(left));
  }
  return scores;
}

double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

}  // namespace shoal
