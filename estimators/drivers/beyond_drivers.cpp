#include "estimators/drivers/beyond_drivers.h"

#include <algorithm>
#include <set>
#include <utility>

namespace shoal {
namespace {

constexpr Symbol kMostStates = 8;  // What is left of so few states is still the state, and the driver too.
constexpr std::size_t kCycleLevels = 4;

Symbols quantile_bins(const Series& values, std::size_t bins) {
  constexpr double kRounding = 1e-9;  // Values that are equal but for this stay together.
  Series sorted = values;
  Symbols symbols(values.size());
  for (std::size_t bin = 1; bin < bins; ++bin) {
    const auto edge = sorted.begin() + static_cast<std::ptrdiff_t>(bin * sorted.size() / bins);
    std::ranges::nth_element(sorted, edge);
    const double cut = *edge + (2 * bin <= bins ? kRounding : -kRounding);
    for (std::size_t row = 0; row < values.size(); ++row) symbols[row] += values[row] > cut ? 1 : 0;
  }
  return symbols;
}

}  // namespace

BeyondDrivers code_beyond(const Observations& window, std::span<const Driver> drivers,
                          std::span<const Series> scores, std::span<const Series> without_cycles,
                          std::span<const Series> residuals) {
  BeyondDrivers beyond{.frame = window.frame};
  std::set<Variable> followers;
  for (const Driver& driver : drivers) followers.insert(driver.followers.begin(), driver.followers.end());
  for (const Variable signal : followers) {
    if (scores[signal] != without_cycles[signal]) {
      Series cycle = scores[signal];
      add_multiple(cycle, -1, without_cycles[signal]);
      beyond.cycle_levels[signal] = quantile_bins(cycle, kCycleLevels);
    }
    const FineDetail& detail = window.details[signal];
    if (detail.grades.alphabet <= kMostStates) continue;
    const Column& own = window.frame[signal];
    Symbols symbols = quantile_bins(residuals[signal], own.alphabet);
    for (const Row row : detail.filled) symbols[row] = own.symbols[row];
    beyond.frame[signal] = make_column(std::move(symbols));
  }
  return beyond;
}

}  // namespace shoal
