#include "estimators/drivers/beyond_drivers.h"

#include <set>
#include <utility>

namespace shoal {
namespace {

constexpr Symbol kMostStates = 8;  // What is left of so few states is still the state, and the driver too.
constexpr std::size_t kCycleLevels = 4;

}  // namespace

BeyondDrivers code_beyond(const Observations& window, std::span<const Driver> drivers,
                          std::span<const Series> scores, std::span<const Series> without_cycles,
                          std::span<const Series> residuals) {
  BeyondDrivers beyond{.frame = window.frame};
  for (std::size_t signal = 0; signal < window.details.size(); ++signal) {
    if (window.details[signal].grades.alphabet <= kMostStates) continue;
    beyond.scores[signal] = standardised(residuals[signal]);
    beyond.scores_as_read[signal] = scores[signal];
  }
  std::set<Variable> followers;
  for (const Driver& driver : drivers) followers.insert(driver.followers.begin(), driver.followers.end());
  for (const Variable signal : followers) {
    if (scores[signal] != without_cycles[signal]) {
      Series cycle = scores[signal];
      add_multiple(cycle, -1, without_cycles[signal]);
      beyond.cycle_levels[signal] = quantile_bins(cycle, kCycleLevels);
    }
    if (beyond.scores[signal].empty()) continue;
    const Column& own = window.frame[signal];
    Symbols symbols = quantile_bins(residuals[signal], own.alphabet);
    for (const Row row : window.details[signal].filled) symbols[row] = own.symbols[row];
    beyond.frame[signal] = make_column(std::move(symbols));
  }
  return beyond;
}

}  // namespace shoal
