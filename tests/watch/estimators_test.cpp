#include <array>
#include <cmath>

#include "estimators/watch/covariance.h"
#include "estimators/watch/peak_histogram.h"
#include "estimators/watch/regression.h"
#include "estimators/watch/tail.h"
#include "tests/support/catch.h"
#include "tests/watch/plant.h"

namespace shoal::testing {
namespace {

using watch::Covariance;
using watch::PeakHistogram;

TEST_CASE("A covariance agrees with its definition, with weights and far from zero") {
  Covariance covariance(2);
  for (int round = 0; round < 7; ++round) {
    covariance.add(std::array{1e9 + 1, 2.0}, 1);
    covariance.add(std::array{1e9 + 3, 0.0}, 1);
    covariance.add(std::array{1e9 + 6, 7.0}, 2);
  }
  covariance.flush();
  covariance.fade(0.5);
  CHECK(covariance.weight() == 14);
  CHECK(covariance.mean(0) - 1e9 == Approx(4));
  CHECK(covariance(0, 0) == Approx(4.5));
  CHECK(covariance(1, 1) == Approx(9.5));
  CHECK(covariance(0, 1) == Approx(5.5));
}

TEST_CASE("Forward selection finds the true predictors among thirty, and their coefficients") {
  Random random(1);
  Covariance covariance(31);
  std::array<double, 31> row{};
  for (int count = 0; count < 2000; ++count) {
    for (double& value : row) value = normal(random);
    row[9] += 0.5 * row[4];
    row[30] = 5 + 3 * row[4] - row[9] + 0.1 * row[30];
    covariance.add(row, 1);
  }
  std::vector<std::uint32_t> candidates;
  for (std::uint32_t feature = 0; feature < 30; ++feature) candidates.push_back(feature);
  const watch::Regression fit = select_regression(covariance, 30, candidates, 0);
  REQUIRE(fit.terms.size() == 2);
  CHECK(fit.terms[0].feature == 4);
  CHECK(fit.terms[0].coefficient == Approx(3).margin(0.01));
  CHECK(fit.terms[1].feature == 9);
  CHECK(fit.terms[1].coefficient == Approx(-1).margin(0.01));
  CHECK(fit.intercept == Approx(5).margin(0.01));
  CHECK(fit.deviation == Approx(0.1).margin(0.005));
}

TEST_CASE("A histogram of peaks keeps its quantiles as it fills") {
  PeakHistogram histogram;
  const int peaks = GENERATE(1000, 50'000);
  for (int i = 0; i < peaks; ++i) histogram.add(1 + static_cast<float>(i * 37 % 1000) / 100);
  CHECK(histogram.peaks() == Approx(peaks));
  CHECK(histogram.exceeded_by(0.5F * histogram.peaks()) == Approx(6).margin(0.05));
  CHECK(histogram.exceeded_by(0.1F * histogram.peaks()) == Approx(10).margin(0.05));
}

TEST_CASE("A fitted tail extrapolates exponential and Pareto peaks, ten bits past its threshold") {
  const bool is_heavy = GENERATE(false, true);
  const auto quantile = [&](double share) { return is_heavy ? std::pow(share, -0.3) : 1 - std::log(share); };
  PeakHistogram histogram;
  for (int i = 0; i < 1000; ++i) histogram.add(static_cast<float>(quantile((i + 0.5) / 1000)));
  const watch::Tail tail = fit_tail(histogram, false);
  const double share = watch::peaks_in_tail(1000) / 1000;
  CHECK(tail.threshold == Approx(quantile(share)).epsilon(0.02));
  const auto far = static_cast<float>(quantile(share / 1024));
  CHECK(tail.bits_beyond(far) == Approx(10).margin(1.5));
  CHECK(tail.value_at(tail.bits_beyond(far)) == Approx(far).epsilon(1e-3));
}

}  // namespace
}  // namespace shoal::testing
