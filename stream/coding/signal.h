#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "kernels/frame.h"
#include "stream/record/record.h"

namespace shoal {

// One variable over a window.
struct Signal {
  std::vector<Value> values;
  std::optional<Value> earlier;  // From the snapshot before the window, if the system had one.
  std::span<const Row> breaks;   // The rows, ascending, that do not follow on from the snapshot before.
};

// Each value's rank among the distinct ones, or kAbsent. Empty if there are more than `most`.
std::optional<Column> rank_values(std::span<const Value> values, std::size_t most);

// Below, NaN stands for anything that is not a number.

std::vector<double> levels_of(const Signal& signal);

// Each level less the one before, rounded so that float noise splits no tie. A sensor that reports
// every `period` rows keeps its last change until its next report. There is none at a break.
std::vector<double> changes_of(const Signal& signal, std::size_t period);

// Between each level and the next; 0 where that is undefined.
double lag_correlation(std::span<const double> levels, std::span<const Row> breaks);

// The rows between a sensor's reports, as its changes of level show. `current` stands while it fits.
std::size_t sampling_period(std::span<const double> levels, std::span<const Row> breaks, std::size_t current);

}  // namespace shoal
