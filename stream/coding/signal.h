#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "estimators/information/symbols.h"
#include "stream/window/window.h"

namespace shoal {

// A signal with no more distinct values than this has states, not levels.
inline constexpr std::size_t kFewStates = 8;

struct Kinds {
  std::size_t present = 0;
  std::size_t texts = 0;

  bool is_mostly_text() const { return 2 * texts > present; }
};

Kinds count_kinds(const Signal& signal);

struct Ranks {
  Symbols symbols;              // Each value's place in `distinct`, or kAbsent.
  std::vector<Value> distinct;  // By their sort keys.
};

// Nothing if there are more than `most` distinct values.
std::optional<Ranks> rank_values(std::span<const Value> values, std::size_t most);

// Below, NaN stands for anything that is not a number.

std::vector<double> levels_of(const Signal& signal);

// The least and the greatest of its numbers, leaving out those that `ignored` picks.
std::pair<double, double> range_of(const Signal& signal, bool (*ignored)(double) = nullptr);

// Each level less the one before, rounded so that float noise splits no tie. A sensor that reports
// every `period` rows keeps its last change until its next report. There is none at a break.
std::vector<double> changes_of(const Signal& signal, Breaks breaks, std::size_t period);

// Between each level and the next; 0 where that is undefined.
double lag_correlation(std::span<const double> levels, std::span<const Row> breaks);

// The rows between a sensor's reports, as its changes of level show. `current` stands while it fits.
std::size_t sampling_period(std::span<const double> levels, std::span<const Row> breaks, std::size_t current);

}  // namespace shoal
