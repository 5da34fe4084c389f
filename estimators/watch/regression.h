#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "estimators/watch/covariance.h"

namespace shoal::watch {

// One feature as a linear function of a few others.
struct Regression {
  struct Term {
    std::uint32_t feature = 0;
    double coefficient = 0;

    bool operator==(const Term&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(feature, coefficient);
    }
  };

  std::vector<Term> terms;  // In the order chosen, so the most telling comes first.
  double intercept = 0;

  double deviation = 1;  // Of the residual.

  double predict(std::span<const double> features) const {
    double sum = intercept;
    for (const Term& term : terms) sum += term.coefficient * features[term.feature];
    return sum;
  }

  bool operator==(const Regression&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(terms, intercept, deviation);
  }
};

// Forward selection: adds the candidate that explains most, for as long as that is more than the best of so
// many would explain by chance. The residual's deviation is taken to be at least `least_deviation`.
Regression select_regression(const Covariance& covariance, std::size_t target,
                             std::span<const std::uint32_t> candidates, double least_deviation);

}  // namespace shoal::watch
