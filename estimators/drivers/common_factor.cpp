#include "estimators/drivers/common_factor.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace shoal {
namespace {

constexpr std::size_t kFewestModules = 3;
constexpr double kLeastCorrelation =
    0.2;  // Between any two following modules, and of a follower with the factor.

// Leaves out the module that is least like the others, until every two that remain are correlated.
Members mutually_correlated(std::span<const Series> modules) {
  Matrix strengths(modules.size());
  for (std::size_t a = 0; a < modules.size(); ++a) {
    for (const Series& other : modules) strengths[a].push_back(std::abs(mean_product(modules[a], other)));
  }
  Members kept(modules.size());
  std::iota(kept.begin(), kept.end(), 0);
  const auto shortfall = [&](Variable a) {
    double sum = 0;
    for (const Variable b : kept) sum += std::max(0.0, kLeastCorrelation - strengths[a][b]);
    return sum;
  };
  while (!kept.empty()) {
    const auto worst = std::ranges::max_element(kept, {}, shortfall);
    if (shortfall(*worst) == 0) break;
    kept.erase(worst);
  }
  return kept;
}

}  // namespace

std::optional<Driver> remove_common_factor(std::span<Series> scores, const Members& tied,
                                           std::span<const Members> modules) {
  if (modules.size() < kFewestModules) return std::nullopt;
  std::vector<Series> means;
  for (const Members& module : modules) means.push_back(pooled(scores, module));
  const Members following = mutually_correlated(means);
  if (following.size() < kFewestModules || 2 * following.size() <= modules.size()) return std::nullopt;

  const Series factor = pooled(means, following);
  Driver driver;
  for (const Variable signal : tied) {
    const double loading = mean_product(scores[signal], factor);
    if (std::abs(loading) < kLeastCorrelation) continue;
    add_multiple(scores[signal], -loading, factor);
    driver.followers.push_back(signal);
    driver.share += loading * loading;
  }
  if (driver.followers.empty()) return std::nullopt;
  driver.share /= static_cast<double>(driver.followers.size());
  return driver;
}

}  // namespace shoal
